package cluster_test

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"database/sql"
	"encoding/pem"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"go.etcd.io/etcd/client/pkg/v3/transport"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"

	"github.com/stocklock/stocklock/internal/testenv"
)

// Both share a word, so that one search finds either.
const password, wrongPassword = "sesame-right", "sesame-wrong"

// certificate is a self-signed one for 127.0.0.1, which serves as the authority, the server's and the client's.
type certificate struct{ cert, key string }

func newCertificate(t *testing.T) certificate {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(t, err)
	template := &x509.Certificate{
		Subject: pkix.Name{Organization: []string{rand.Text()}}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true,
		KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
	}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	check(t, err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	check(t, err)
	c := certificate{filepath.Join(t.TempDir(), "cert.pem"), filepath.Join(t.TempDir(), "key.pem")}
	check(t, os.WriteFile(c.cert, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed}), 0o600))
	check(t, os.WriteFile(c.key, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}), 0o600))
	return c
}

// login gives the flags with which a node logs in to a store.
type login func(password string) []string

func TestTLSAndLogin(t *testing.T) {
	t.Parallel()
	for _, store := range []struct {
		name, flag, refusal string
		start               func(*testing.T, certificate) login
	}{
		{"MySQL", "--mysql", "Access denied", secureMySQL},
		{"etcd", "--etcd", "authentication failed", secureEtcd},
		{"Redis", "--redis", "WRONGPASS", secureRedis},
	} {
		t.Run(store.name, func(t *testing.T) {
			t.Parallel()
			own := newCertificate(t)
			login := store.start(t, own)
			trusting := func(authority certificate) []string {
				return []string{store.flag + "-ca", authority.cert, store.flag + "-cert", own.cert, store.flag + "-key", own.key}
			}
			wantRefusal(t, append(login(wrongPassword), trusting(own)...), store.name, store.refusal)
			wantRefusal(t, append(login(password), trusting(newCertificate(t))...), store.name, "certificate")

			process := testenv.Node(t, append(login(password), trusting(own)...)...)
			node := connect(t, process.URL())
			buy(t, node, stock(t, node, 1)...)
			status, err := node.GetStatus(t.Context())
			check(t, err)
			for _, health := range status.Stores {
				if !health.Healthy {
					t.Errorf("%s is unhealthy: %s", health.Name, health.Error)
				}
			}
			check(t, process.Terminate())
			if strings.Contains(process.Log(), "sesame") {
				t.Errorf("the log has the password:\n%s", process.Log())
			}
		})
	}
}

func wantRefusal(t *testing.T, flags []string, store, cause string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	serve := slices.Concat([]string{"serve", "--listen", "127.0.0.1:0", "--data-dir", t.TempDir()}, flags)
	command := exec.CommandContext(ctx, testenv.Binary(t), serve...)
	command.Env = []string{}
	output, err := command.CombinedOutput()
	said := strings.TrimSpace(string(output))
	if t.Log(said); err == nil || ctx.Err() != nil || strings.Contains(said, "\n") || strings.Contains(said, `\n`) ||
		strings.Contains(said, "sesame") || !strings.Contains(said, store) || !strings.Contains(said, cause) {
		t.Errorf("the node ended with %v; want one line with %q and %q, and no password", err, store, cause)
	}
}

func secureMySQL(t *testing.T, c certificate) login {
	server := testenv.OwnMySQL(t, "--ssl-ca="+c.cert, "--ssl-cert="+c.cert, "--ssl-key="+c.key)
	root, err := sql.Open("mysql", server.DSN()+"?multiStatements=true")
	check(t, err)
	defer root.Close()
	_, err = root.ExecContext(t.Context(), "CREATE DATABASE shop; CREATE USER shop IDENTIFIED BY '"+password+"' REQUIRE X509; GRANT ALL ON shop.* TO shop")
	check(t, err)
	return func(password string) []string {
		return []string{"--lock", "none", "--mysql", "mysql://shop:" + password + "@" + server.Addr + "/shop"}
	}
}

func secureEtcd(t *testing.T, c certificate) login {
	cluster, err := testenv.StartEtcd(testenv.EtcdOptions{TLS: true, Args: []string{"--cert-file", c.cert, "--key-file", c.key, "--client-ca-file", c.cert}})
	check(t, err)
	t.Cleanup(cluster.Stop)
	secure, err := transport.TLSInfo{TrustedCAFile: c.cert, CertFile: c.cert, KeyFile: c.key}.ClientConfig()
	check(t, err)
	admin, err := clientv3.New(clientv3.Config{Endpoints: cluster.Endpoints(), TLS: secure, Logger: zap.NewNop()})
	check(t, err)
	defer admin.Close()
	done := func(_ any, err error) { t.Helper(); check(t, err) }
	ctx, prefix := t.Context(), "stocklock/"
	for _, user := range []string{"root", "shop"} {
		done(admin.RoleAdd(ctx, user))
		done(admin.UserAdd(ctx, user, password))
		done(admin.UserGrantRole(ctx, user, user))
	}
	done(admin.RoleGrantPermission(ctx, "shop", prefix, clientv3.GetPrefixRangeEnd(prefix), clientv3.PermissionType(clientv3.PermReadWrite)))
	done(admin.AuthEnable(ctx))
	return func(password string) []string {
		return []string{"--etcd", cluster.Endpoints()[0], "--etcd-user", "shop", "--etcd-password", password}
	}
}

func secureRedis(t *testing.T, c certificate) login {
	var addrs []string
	for range 3 {
		addr, err := testenv.FreeAddr()
		check(t, err)
		_, port, _ := net.SplitHostPort(addr)
		testenv.Redis(t, "--port", "0", "--tls-port", port, "--tls-cert-file", c.cert, "--tls-key-file", c.key, "--tls-ca-cert-file", c.cert,
			"--user", "default", "off", "--user", "shop", "on", ">"+password, "~*", "&*", "+@all")
		addrs = append(addrs, addr)
	}
	return func(password string) []string {
		prefix := "rediss://shop:" + password + "@"
		return []string{"--lock", "redis", "--redis", prefix + strings.Join(addrs, ","+prefix)}
	}
}
