package script

import (
	"droidscene/action"
)

// view reads the value of a parameter such as "below": a text, or a mapping that chooses a view.
func (a arguments) view(n *node) any {
	if !n.isMapping() {
		return a.named(n, a.tree(n))
	}
	fields := map[string]any{}
	for _, p := range n.pairs {
		param, known := action.Selector.Param(p.key.text)
		switch {
		case !known:
			a.refuse(p.key, action.Selector.ParamNames())
		case p.value.isNull():
			a.fail(p.key, "%q has no value; give it one, or remove it", p.key.text)
		default:
			fields[param.Name] = a.viewField(param, p.value)
		}
	}
	return fields
}

// viewField reads a parameter of action.Selector.
func (a arguments) viewField(param action.Param, n *node) any {
	if param.Kind == action.View {
		return a.view(n)
	}
	a.checkComment(n)
	tree := a.named(n, a.tree(n))
	if t, isText := tree.(template); isText && param.Kind == action.Pattern {
		return t.escaped(forPattern)
	}
	return tree
}

// named refuses an empty value in what a step looks for: "the total is ${TOTAL}" would hold of any total.
func (a arguments) named(n *node, tree any) any {
	return eachPiece(tree, func(p *piece) {
		if p.required = p.source != ""; p.required && p.isLiteral() && isBlank(p.text) {
			a.fail(n, "%v", emptyError(p.source))
		}
	})
}
