package index

import (
	"slices"
	"strings"
)

// irregular pairs common English words that a stemmer cannot trace with their plain forms. It is sorted.
var irregular = [][2]string{
	{"ate", "eat"}, {"became", "become"}, {"began", "begin"}, {"begun", "begin"}, {"bought", "buy"}, {"broke", "break"},
	{"broken", "break"}, {"brought", "bring"}, {"built", "build"}, {"came", "come"}, {"caught", "catch"}, {"children", "child"},
	{"chose", "choose"}, {"chosen", "choose"}, {"drawn", "draw"}, {"drew", "draw"}, {"driven", "drive"}, {"drove", "drive"},
	{"eaten", "eat"}, {"fallen", "fall"}, {"fell", "fall"}, {"felt", "feel"}, {"flew", "fly"}, {"flown", "fly"}, {"forgot", "forget"},
	{"forgotten", "forget"}, {"fought", "fight"}, {"found", "find"}, {"froze", "freeze"}, {"frozen", "freeze"}, {"gave", "give"},
	{"given", "give"}, {"gone", "go"}, {"got", "get"}, {"gotten", "get"}, {"grew", "grow"}, {"grown", "grow"}, {"heard", "hear"},
	{"held", "hold"}, {"hid", "hide"}, {"hidden", "hide"}, {"hung", "hang"}, {"kept", "keep"}, {"knew", "know"}, {"known", "know"},
	{"led", "lead"}, {"lost", "lose"}, {"made", "make"}, {"meant", "mean"}, {"met", "meet"}, {"overridden", "override"},
	{"overrode", "override"}, {"paid", "pay"}, {"people", "person"}, {"ran", "run"}, {"rebuilt", "rebuild"}, {"reran", "rerun"},
	{"rewritten", "rewrite"}, {"rewrote", "rewrite"}, {"said", "say"}, {"sang", "sing"}, {"saw", "see"}, {"seen", "see"},
	{"sent", "send"}, {"sold", "sell"}, {"spent", "spend"}, {"spoke", "speak"}, {"spoken", "speak"}, {"stuck", "stick"},
	{"sung", "sing"}, {"taken", "take"}, {"taught", "teach"}, {"thought", "think"}, {"threw", "throw"}, {"thrown", "throw"},
	{"told", "tell"}, {"took", "take"}, {"understood", "understand"}, {"undid", "undo"}, {"undone", "undo"}, {"went", "go"},
	{"written", "write"}, {"wrote", "write"},
}

func regular(word string) string {
	if i, found := slices.BinarySearchFunc(irregular, word, func(pair [2]string, w string) int { return strings.Compare(pair[0], w) }); found {
		return irregular[i][1]
	}
	return word
}
