package action

import (
	"errors"
	"fmt"
	"regexp"
)

var (
	secretResult = Param{Name: "secret", Kind: Flag, Option: true, Help: "treat the result as a secret"}
	values       = Param{Name: "values", Kind: Data, Option: true, Help: "a mapping that gives names in the expression their values"}
	httpStatus   = regexp.MustCompile(`(?i)^([1-5](\d\d|xx)|any)$`)
)

// dataSteps work on this computer. The planner, which text on a screen can steer, is offered none of them.
var dataSteps = []*Def{
	{Name: HTTP, Main: "url", Effect: UnknownEffect, Blind: true, Result: true, Strict: true, Host: true,
		Help: "Send an HTTP request from this computer, and return its status, headers and body.",
		Params: []Param{
			{Name: "url", Kind: Name, Required: true, Help: "an http or https URL"},
			{Name: "method", Kind: Choice, Choices: []string{"GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"}, Help: "without it, GET, or POST if there is a body"},
			{Name: "headers", Kind: TextMap, Option: true, Help: "a mapping of names to values"},
			{Name: "json", Kind: Data, Option: true, Help: "data to send as JSON"},
			{Name: "body", Kind: Text, Option: true, Help: "text to send as it is"},
			{Name: "status", Kind: List, Default: []string{"2xx"}, Example: "200", Option: true, Help: "the statuses to accept, such as 404, 4xx or any"},
			{Name: "timeout", Kind: Millis, Default: 30_000.0, Min: 1, Option: true, Help: "how long it may take"},
			secretResult},
		Check: func(c Call) error {
			if c.Has("json") && c.Has("body") {
				return errors.New(`"json" and "body" are both given; keep one`)
			}
			for _, status := range c.List("status") {
				if !httpStatus.MatchString(status) {
					return fmt.Errorf(`"status" must be a code such as 404, a class such as 4xx, or any, not %.40q`, status)
				}
			}
			return nil
		}},
	{Name: RunHost, Main: "command", Effect: UnknownEffect, Blind: true, Result: true, Strict: true, Host: true,
		Help: "Run a program on this computer, with no shell, and return its output. It needs --allow-host.",
		Params: []Param{
			{Name: "command", Kind: Argv, Required: true, Help: "a list of the program and its arguments"},
			{Name: "timeout", Kind: Millis, Default: 60_000.0, Min: 1, Option: true, Help: "how long it may take"},
			secretResult}},
	{Name: Compute, Main: "expression", Blind: true, Strict: true, Help: "Fail unless an expression is true, with no model.",
		Params: []Param{
			{Name: "expression", Kind: Name, Required: true, Help: "a comparison, such as 0.1 + 0.2 == 0.3"},
			values, failure}},
	{Name: Calculate, Main: "expression", Blind: true, Strict: true, Result: true, Help: "Return the value of an expression.",
		Params: []Param{{Name: "expression", Kind: Name, Required: true, Help: "such as 2 * 12.50"}, values}},
	{Name: Assign, Main: "value", Blind: true, Strict: true, Result: true, Help: "Return a value, so that it can be given a name.",
		Params: []Param{{Name: "value", Kind: Data, Required: true, Help: "text, a number, a list or a mapping"}}},
}
