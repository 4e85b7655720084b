package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/term"

	"github.com/stocklock/stocklock/api"
)

type exportCommand struct {
	Output string            `short:"o" placeholder:"FILE" help:"Write this file, whole or not at all. The default is standard output."`
	Format *api.ExportFormat `enum:"csv,xlsx" placeholder:"FORMAT" help:"csv or xlsx. The default is csv, unless --output ends in .xlsx."`
}

func (*exportCommand) Help() string {
	return `The file can be edited and imported later: the rows that you leave alone do not undo the sales since.

  stocklock export > stock.csv
  stocklock export -o stock.xlsx`
}

func (c *exportCommand) Run(ctx context.Context, s *session) error {
	format := api.ExportFormatCSV
	if c.Format != nil {
		format = *c.Format
	} else if strings.EqualFold(filepath.Ext(c.Output), ".xlsx") {
		format = api.ExportFormatXLSX
	}
	fetch := func() (io.ReadCloser, error) { return s.ExportStock(ctx, api.ExportStockParams{Format: format}) }
	if c.Output != "" {
		return s.save(c.Output, fetch)
	}
	if format == api.ExportFormatXLSX && term.IsTerminal(int(os.Stdout.Fd())) {
		return errors.New("a workbook cannot be shown in a terminal; pass --output FILE")
	}
	_, err := download(os.Stdout, fetch)
	return err
}

type backupCommand struct {
	File string `arg:"" help:"Where to write the copy. An older one there is replaced only once the new one is whole."`
}

func (c *backupCommand) Run(ctx context.Context, s *session) error {
	// Replacing a live database loses what it commits next, and SQLite would replay a leftover log into the copy.
	if _, err := os.Stat(c.File + "-wal"); err == nil {
		return fmt.Errorf("%s is a database that is in use or was not closed; choose another file", c.File)
	}
	return s.save(c.File, func() (io.ReadCloser, error) { return s.GetBackup(ctx) })
}

type savedFile struct {
	File  string `json:"file"`
	Bytes int64  `json:"bytes"`
}

// save puts a download at path only once all of it is on disk. Only its owner may read it.
func (s *session) save(path string, fetch func() (io.ReadCloser, error)) error {
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is a folder, link or device; name a plain file", path)
	}
	partial, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	defer func() { _ = os.Remove(partial.Name()) }()
	size, err := download(partial, fetch)
	if err := cmp.Or(err, partial.Sync(), partial.Close()); err != nil {
		return err
	}
	if err := os.Rename(partial.Name(), path); err != nil {
		return err
	}
	return s.show(savedFile{File: path, Bytes: size}, func(t *table) { t.row(fmt.Sprintf("Wrote %s (%d bytes).", path, size)) })
}

func download(to io.Writer, fetch func() (io.ReadCloser, error)) (int64, error) {
	from, err := fetch()
	if err != nil {
		return 0, err
	}
	defer func() { _ = from.Close() }()
	size, err := io.Copy(to, from)
	if err != nil {
		return 0, fmt.Errorf("the download was cut short: %w", err)
	}
	return size, nil
}
