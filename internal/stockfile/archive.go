package stockfile

import (
	"archive/zip"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"
)

// maxOtherBytes bounds the parts of a workbook that hold no cells, all of which excelize keeps in memory.
const maxOtherBytes = 32 << 20

// checkArchive refuses a workbook that unpacks past the limits, or has cells that cannot be parsed.
// The sizes can be trusted, because archive/zip reads no more of a part than it declares.
func checkArchive(ctx context.Context, path string) error {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return damaged(err)
	}
	defer archive.Close()
	all, other := unpackedBytes(archive.File)
	if all > MaxBytes {
		return fmt.Errorf("%w: the workbook unpacks to more than %d MiB; save it as CSV, or split it", ErrTooLarge, MaxBytes>>20)
	}
	if other > maxOtherBytes {
		return fmt.Errorf("%w: the workbook has more than %d MiB of pictures, styles and the like; save it as CSV", ErrTooLarge, maxOtherBytes>>20)
	}
	for _, part := range archive.File {
		if !holdsCells(part) {
			continue
		}
		if err := checkXML(ctx, part); ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			return damaged(fmt.Errorf("%s: %w", part.Name, err))
		}
	}
	return nil
}

// unpackedBytes sums the declared sizes of all the parts, and of those that hold no cells.
func unpackedBytes(parts []*zip.File) (all, other uint64) {
	for _, part := range parts {
		size := min(part.UncompressedSize64, MaxBytes+1)
		if all += size; !holdsCells(part) {
			other += size
		}
	}
	return all, other
}

func holdsCells(part *zip.File) bool {
	name := strings.ToLower(strings.ReplaceAll(part.Name, `\`, "/"))
	return strings.HasPrefix(name, "xl/worksheets/sheet") || name == "xl/sharedstrings.xml"
}

// checkXML is needed because excelize takes a syntax error for the end of the sheet, and bounds no row.
func checkXML(ctx context.Context, part *zip.File) error {
	content, err := part.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	allowance := &io.LimitedReader{R: content, N: maxRowBytes}
	decoder := xml.NewDecoder(allowance)
	// Rows and strings are at most this deep. Each, with all that is in it, gets a new allowance.
	const rowDepth = 3
	for depth := 0; ctx.Err() == nil; {
		token, err := decoder.Token()
		switch {
		case allowance.N == 0:
			return fmt.Errorf("a row %w", errLongRow)
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
		switch token.(type) {
		case xml.StartElement:
			depth++
		case xml.EndElement:
			if depth--; depth < rowDepth {
				allowance.N = maxRowBytes
			}
		}
	}
	return ctx.Err()
}
