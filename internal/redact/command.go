package redact

import "strings"

// A passwordFlag takes a password only in certain programs. Flags that say so
// themselves, such as --password, are read as assignments.
type passwordFlag struct {
	flag     string
	programs string // separated by commas
	attached bool   // only -pVALUE is a password
	withUser bool   // the value is user:password
}

var passwordFlags = []passwordFlag{
	{flag: " -u", programs: "curl ", withUser: true},
	{flag: " --user", programs: "curl ", withUser: true},
	{flag: " --proxy-user", programs: "curl ", withUser: true},
	{flag: " -p", programs: "mysql ,mysqldump ,mysqladmin ,mariadb ", attached: true},
	{flag: " -p", programs: "sshpass,docker login,podman login,az login,mongosh "},
	{flag: " -a", programs: "redis-cli "},
	{flag: " -P", programs: "zip ,sqlcmd "},
	{flag: " -b", programs: "gh secret set "},
	{flag: " --body", programs: "gh secret set "},
}

func (x *index) addCommands() {
	for i := range passwordFlags {
		x.add(passwordFlags[i].flag, passwordFlags[i].match)
	}
}

func (f *passwordFlag) match(s string, at int) secret {
	if !strings.HasPrefix(s[at:], f.flag) {
		return secret{}
	}
	end := at + len(f.flag)
	start := skipBlanks(s, skipChar(s, end, '='))
	isLong := strings.HasPrefix(f.flag, " --")
	if f.attached && start > end || isLong && start == end || !f.appliesTo(commandBefore(s, at+1)) {
		return secret{}
	}
	v := readValue(s, start)
	if f.withUser {
		user, password, _ := strings.Cut(v.text, ":")
		if strings.Contains(user, "[") { // the colon is a marker's
			return secret{}
		}
		v.start, v.text = v.start+len(user)+1, password
	}
	if isPlaceholder(v.text) || v.text[0] == '-' {
		return secret{}
	}
	return v.secret(s, "password")
}

func (f *passwordFlag) appliesTo(command string) bool {
	for program := range strings.SplitSeq(f.programs, ",") {
		// After an earlier use, the flag belongs to a program that this one
		// runs: sshpass -p PASSWORD ssh -p PORT.
		if i := strings.LastIndex(command, program); i >= 0 {
			return f.withUser || !strings.Contains(command[i:], f.flag)
		}
	}
	return false
}

// commandBefore returns the simple command that s[end] is part of, up to there.
func commandBefore(s string, end int) string {
	command := s[max(0, end-4*window):end]
	for i := len(command) - 1; i > 0; i-- {
		switch c, before := command[i], command[i-1]; {
		case c == '\n' && before != '\\' && before != '\r',
			c == 'n' && before == '\\' && backslashesBefore(command, i) == 1,
			c == ' ' && (before == '|' || before == '&'):
			return command[i:]
		}
	}
	return command
}
