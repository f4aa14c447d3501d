package model

// Address returns the URL of the model's server, without credentials, or "" for a command.
func (c *Client) Address() string {
	if c.isCommand() {
		return ""
	}
	return c.server.String()
}
