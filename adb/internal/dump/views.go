package dump

import (
	"encoding/xml"
	"errors"
	"fmt"
	"image"
	"regexp"
	"strings"
)

// A View is one node of the view hierarchy.
type View struct {
	Text        string          `xml:"text,attr"`
	Description string          `xml:"content-desc,attr"`
	Hint        string          `xml:"hint,attr"`
	ID          string          `xml:"resource-id,attr"` // such as "com.example:id/email"
	Class       string          `xml:"class,attr"`
	Package     string          `xml:"package,attr"`
	Clickable   bool            `xml:"clickable,attr"`
	Enabled     bool            `xml:"enabled,attr"`
	Focused     bool            `xml:"focused,attr"`
	Checked     bool            `xml:"checked,attr"`
	Checkable   bool            `xml:"checkable,attr"`
	Selected    bool            `xml:"selected,attr"`
	Scrollable  bool            `xml:"scrollable,attr"`
	Password    bool            `xml:"password,attr"`
	Depth       int             `xml:"-"` // 0 for a root
	Bounds      image.Rectangle `xml:"-"` // in the space that touches are given in
}

// Editable reports whether the view is a text field.
func (v View) Editable() bool {
	return strings.HasSuffix(v.Class, "EditText") || strings.HasSuffix(v.Class, "AutoCompleteTextView")
}

type node struct {
	View
	Corners  string `xml:"bounds,attr"`
	Children []node `xml:"node"`
}

func (n node) flatten(views []View, depth int) []View {
	for _, child := range n.Children {
		child.Bounds, child.Depth = rectangle(child.Corners), depth
		views = child.flatten(append(views, child.View), depth+1)
	}
	return views
}

// ErrNoHierarchy means that the text holds no dump.
var ErrNoHierarchy = errors.New("no view hierarchy")

// Android writes control characters as references, which XML does not allow.
var controlReference = regexp.MustCompile(`&#(?:[0-8]|1[124-9]|2\d|3[01]);`)

// ParseViews reads the output of "uiautomator dump", parents before children.
func ParseViews(text string) ([]View, error) {
	start := strings.Index(text, "<hierarchy")
	if start < 0 {
		return nil, ErrNoHierarchy
	}
	var root node
	if err := xml.Unmarshal([]byte(controlReference.ReplaceAllString(text[start:], " ")), &root); err != nil {
		return nil, fmt.Errorf("the view hierarchy is damaged: %w", err)
	}
	return root.flatten(nil, 0), nil
}
