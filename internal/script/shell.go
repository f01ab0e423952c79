package script

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// command reads a shell command so that each result and secret in it stands
// outside all quotes, where it can be quoted as one word whatever it holds.
func (r *reader) command(n *node) template {
	t := r.template(n, true)
	if r.dry || !t.hasResult() && !t.hasSecret() {
		return t
	}
	var text strings.Builder
	offsets := make([]int, len(t))
	for i, p := range t {
		if offsets[i] = text.Len(); !p.isLiteral() {
			p.text = "x"
		}
		text.WriteString(p.text)
	}
	file, err := syntax.NewParser(syntax.Variant(syntax.LangMirBSDKorn)).Parse(strings.NewReader(text.String()), "")
	if err != nil {
		r.fail(n, "the command holds a result or a secret, but cannot be read as a shell command: %v", err)
		return t
	}
	quotes := quotesIn(file, text.String())

	var command template
	for i, p := range t {
		if p.isLiteral() {
			command = append(command, p)
			continue
		}
		if quotes[offsets[i]] == 0 {
			r.fail(n, "%s cannot be quoted safely where it stands; set a shell variable first, as in: v=%s; … $v", p.text, p.text)
		}
		quote := piece{text: strings.TrimSpace(string(rune(quotes[offsets[i]])))}
		p.escape = forShell
		command = append(command, quote, p, quote)
	}
	return command
}

// quotesIn says, for each byte of a command, which quote it is within: ' or ",
// a space for none, and 0 where closing the quotes would not make a word safe.
func quotesIn(file *syntax.File, text string) []byte {
	quotes := make([]byte, len(text))
	mark := func(from, to uint, quote byte) {
		for i := from; i < min(to, uint(len(text))); i++ {
			quotes[i] = quote
			if quote != '\'' && (text[i] == '\\' || text[i] == '$') {
				i++ // these would change the meaning of an opening quote
			}
		}
	}
	var visit func(node syntax.Node) bool
	visit = func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.Lit:
			mark(n.Pos().Offset(), n.End().Offset(), ' ')
		case *syntax.SglQuoted:
			if !n.Dollar {
				mark(n.Left.Offset()+1, n.Right.Offset(), '\'')
			}
		case *syntax.DblQuoted:
			for _, part := range n.Parts {
				if _, isText := part.(*syntax.Lit); isText {
					mark(part.Pos().Offset(), part.End().Offset(), '"')
				} else {
					syntax.Walk(part, visit)
				}
			}
			return false
		case *syntax.Redirect:
			if n.Op != syntax.Hdoc && n.Op != syntax.DashHdoc {
				syntax.Walk(n.Word, visit)
			}
			return false
		case *syntax.CmdSubst:
			return !n.Backquotes
		case *syntax.ParamExp, *syntax.ArithmExp, *syntax.ArithmCmd, *syntax.LetClause, *syntax.ExtGlob:
			return false
		}
		return true
	}
	syntax.Walk(file, visit)
	return quotes
}
