package webhooks

import (
	"errors"
	"testing"
)

// These functions only decide. Nothing here opens a connection.
func TestWhichAddressesAreRefused(t *testing.T) {
	for host, refused := range map[string]bool{
		"169.254.169.254": true, "169.254.0.1": true, "[fe80::1]": true, "[::ffff:169.254.0.1]": true, "[64:ff9b::a9fe:1]": true,
		"[ff02::1]": true, "[fd00:ec2::254]": true,
		"127.0.0.1": false, "[::1]": false, "10.0.0.1": false, "192.0.2.1": false, "[2001:db8::1]": false, "[64:ff9b::c000:201]": false,
	} {
		if err := checkURL("http://" + host + "/hook"); (err != nil) != refused {
			t.Errorf("the URL of %s: %v", host, err)
		}
		if err := checkDial("tcp", host+":80", nil); (err != nil) != refused {
			t.Errorf("a connection to %s: %v", host, err)
		}
	}
	if checkURL("http://[fe80::1%25eth0]/") == nil || !errors.Is(checkDial("tcp6", "[fe80::1%eth0]:80", nil), errRefusedAddress) {
		t.Error("an address with a zone passed")
	}
}

func TestWhichURLsAreMalformed(t *testing.T) {
	for _, text := range []string{"", "shop.example/hook", "ftp://shop.example", "http://", "http://:80", "http://a b/", "http://shop.example/\n"} {
		if checkURL(text) == nil {
			t.Errorf("%q passed", text)
		}
	}
}
