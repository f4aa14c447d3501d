package all

// FullName returns the name under which an agent's sessions are stored, such as claude-code for claude.
func FullName(name string) string {
	if host, known := Called(name); known {
		return host.Name()
	}
	return name
}
