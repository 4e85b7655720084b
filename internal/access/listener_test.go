package access_test

import (
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.etcd.io/etcd/client/pkg/v3/transport"
	"go.uber.org/zap"

	"github.com/stocklock/stocklock/internal/apitest"
	"github.com/stocklock/stocklock/internal/server"
)

func TestTLSWithARenewedCertificate(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "tls")
	// issue replaces the files, and returns a client that trusts only the new ones.
	issue := func() (transport.TLSInfo, *http.Client) {
		_ = os.RemoveAll(dir)
		files, err := transport.SelfCert(zap.NewNop(), dir, []string{"127.0.0.1:0"}, 1)
		if err != nil {
			t.Fatal(err)
		}
		certificate, _ := os.ReadFile(files.CertFile)
		trusted := x509.NewCertPool()
		trusted.AppendCertsFromPEM(certificate)
		return files, &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: trusted}, DisableKeepAlives: true}}
	}
	status := func(client *http.Client, url string) int {
		response, err := client.Get(url + "/healthz")
		if err != nil {
			t.Log(err)
			return 0
		}
		defer response.Body.Close()
		return response.StatusCode
	}
	files, client := issue()
	node := apitest.Start(t, apitest.SQLite(t), "--lock=none", "--tls-cert", files.CertFile, "--tls-key", files.KeyFile)
	if status(client, node.URL) != 200 || status(client, strings.Replace(node.URL, "https", "http", 1)) == 200 {
		t.Errorf("%s must answer with TLS, and only so", node.URL)
	}
	if _, renewed := issue(); status(renewed, node.URL) != 200 {
		t.Error("the renewed certificate is not served")
	}
}

func TestUnsafeSettingsAreRefused(t *testing.T) {
	t.Parallel()
	const local = "127.0.0.1:0"
	missing := filepath.Join(t.TempDir(), "missing")
	for _, test := range []struct {
		config server.Config
		want   string
	}{
		{server.Config{Listen: ":0"}, "needs --admin-key"},
		{server.Config{Listen: "0.0.0.0:0"}, "needs --admin-key"},
		{server.Config{Listen: local, AdminKey: " "}, "must not start or end with a space"},
		{server.Config{Listen: local, TLSCert: missing}, "need each other"},
		{server.Config{Listen: local, TLSCert: missing, TLSKey: missing}, "no such file"},
	} {
		test.config.LockTTL, test.config.SweepInterval = time.Minute, time.Minute
		if _, err := server.Start(t.Context(), test.config); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got %v, want %q", err, test.want)
		}
	}
}
