package postgres

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// Name returns a URL without its user, password and options.
func Name(url string) string {
	config, err := parse(url)
	if err != nil {
		return "the database of BATON_DATABASE_URL"
	}
	database := cmp.Or(config.Database, config.User)
	if network, _ := pgconn.NetworkAddress(config.Host, config.Port); network == "unix" {
		return fmt.Sprintf("postgres:///%s?host=%s&port=%d", database, config.Host, config.Port)
	}
	return "postgres://" + net.JoinHostPort(config.Host, strconv.Itoa(int(config.Port))) + "/" + database
}

// parse never quotes the URL: in one that is malformed, any part may be the password.
func parse(url string) (*pgconn.Config, error) {
	scheme, rest, _ := strings.Cut(url, "://")
	at := strings.LastIndexByte(rest, '@')
	if at >= 0 && strings.IndexAny(rest, "@/?#") < at {
		return nil, errors.New("BATON_DATABASE_URL is ambiguous: in a name or password, write @ as %40, / as %2F, ? as %3F and # as %23")
	}
	config, err := pgconn.ParseConfig(url)
	if unread, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("BATON_DATABASE_URL cannot be used: a certificate, key or service file cannot be read: %w", unread.Err)
	}
	// With ; or & in the place of ?, the password is in a name, and errors quote those.
	if err != nil || scheme != "postgres" && scheme != "postgresql" ||
		strings.Contains(strings.ToLower(config.Host+config.User+config.Database), "password=") {
		return nil, errors.New("BATON_DATABASE_URL cannot be used: it should read postgres://USER:PASSWORD@HOST:PORT/DATABASE?OPTION=VALUE&OPTION=VALUE, " +
			"with valid options, and with % written as %25")
	}
	options := config.RuntimeParams
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, connectPatience)
	options["application_name"] = cmp.Or(options["application_name"], options["fallback_application_name"], "baton")
	options["client_encoding"] = "UTF8"
	// These tune libpq, and promise nothing. pgconn would pass them on to the server, which refuses them.
	for _, name := range []string{"fallback_application_name", "keepalives", "keepalives_idle", "keepalives_interval", "keepalives_count", "sslcompression"} {
		delete(options, name)
	}
	if options["gssencmode"] != "require" {
		delete(options, "gssencmode")
	}
	return config, nil
}
