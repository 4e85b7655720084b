package store

import (
	"errors"
	"net/url"
	"strings"

	"github.com/go-sql-driver/mysql"
)

// errBadDSN does not repeat the parsers' own messages, which can quote the password.
var errBadDSN = errors.New("the MySQL address must look like user:password@tcp(host:3306)/database " +
	"or mysql://user:password@host:3306/database, with only the parameters that the Go driver knows")

// ParseDSN reads the Go driver's form of address, or a mysql:// URL.
func ParseDSN(dsn string) (*mysql.Config, error) {
	var login *url.Userinfo
	if strings.HasPrefix(dsn, "mysql://") {
		address, err := url.Parse(dsn)
		// An @ after the host means that an unescaped password was taken for part of the address.
		if err != nil || strings.Contains(address.Path+address.RawQuery+address.Fragment, "@") {
			return nil, errBadDSN
		}
		login, dsn = address.User, "tcp("+address.Host+")"+address.EscapedPath()+"?"+address.RawQuery
	}
	config, err := mysql.ParseDSN(dsn)
	if err != nil || config.DBName == "" || strings.Contains(config.DBName, "@") || (config.Net != "tcp" && config.Net != "unix") {
		return nil, errBadDSN
	}
	if login != nil {
		config.User = login.Username()
		config.Passwd, _ = login.Password()
	}
	return config, nil
}
