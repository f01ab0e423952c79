package adapters

func init() {
	builtin(Family{Coords: thousandthsBox, Fields: thinkingSwitch, JSONMode: true, AnswersInThought: true}, "xiaomi-mimo")
}
