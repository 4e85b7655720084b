// Package console serves the admin pages and the API reference.
//
// Both are static files that hold no data and need no key. In the browser they call the public API and nothing else.
// The files under assets are served as they are written: there is no build step.
package console

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"html/template"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync"
)

// policy allows only this server's own files and API. Trusted Types with no policy turns every way of making markup
// from a string into an error.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

//go:embed assets
var files embed.FS

//go:embed page.html
var pageSource string

var pageTemplate = template.Must(template.New("page").Parse(pageSource))

// Handler serves /admin, everything under /admin/, and /docs.
func Handler() http.Handler {
	// Most processes never show a page, so they do not read the files either.
	routes := sync.OnceValue(newRoutes)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", policy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cache-Control", "no-cache")
		routes().ServeHTTP(w, r)
	})
}

func newRoutes() http.Handler {
	version, modules := index()
	root := "/admin/" + version + "/"
	routes := http.NewServeMux()
	routes.Handle("GET /admin", page{Title: "stocklock", Root: root, Script: "assets/app.js", Preload: modules}.handler())
	routes.Handle("GET /docs", page{Title: "API · stocklock", Root: root, Script: "assets/docs/docs.js"}.handler())
	routes.Handle("GET /admin/{$}", http.RedirectHandler("/admin", http.StatusFound))
	routes.HandleFunc("GET /admin/{version}/{file...}", func(w http.ResponseWriter, r *http.Request) {
		name := r.PathValue("file")
		if info, err := fs.Stat(files, name); err != nil || info.IsDir() {
			http.NotFound(w, r)
			return
		}
		// During an upgrade, one node's page may ask another node for its files. Those must not be kept.
		if r.PathValue("version") == version {
			w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
		}
		http.ServeFileFS(w, r, files, name)
	})
	return routes
}

// index returns a digest of all files, which is part of their URLs, and the console's modules.
func index() (version string, modules []string) {
	digest := sha256.New()
	must(fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if path.Ext(name) == ".js" && !strings.HasPrefix(name, "assets/docs/") {
			modules = append(modules, name)
		}
		content, err := files.ReadFile(name)
		digest.Write([]byte(name))
		digest.Write(content)
		return err
	}))
	return hex.EncodeToString(digest.Sum(nil)[:8]), modules
}

type page struct {
	Title, Root, Script string
	// Preload lets the browser fetch all modules at once, instead of one level of imports after another.
	Preload []string
}

func (p page) handler() http.HandlerFunc {
	var body bytes.Buffer
	must(pageTemplate.Execute(&body, p))
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_, _ = w.Write(body.Bytes())
	}
}

// must is for work on embedded files, which only a bug can make fail.
func must(err error) {
	if err != nil {
		panic(err)
	}
}
