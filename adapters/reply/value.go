package reply

// Value reads stored JSON into the types that a reply's data has, so that no digit of a long number is lost.
func Value(encoded []byte) (any, error) {
	value, _, err := decode(string(encoded))
	return tidy(value), err
}
