package adapters

var xiaomiFamilies = []Family{{Name: "xiaomi-mimo", Coords: thousandthsBox, Fields: thinkingSwitch, JSONMode: true, AnswersInThought: true}}
