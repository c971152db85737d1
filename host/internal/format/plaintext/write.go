package plaintext

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/platform/files"
)

// IsOneFile reports whether WriteFiles takes path for a file, and not for a folder.
func IsOneFile(path, extension string) bool {
	return path == files.Standard || files.Ext(path) == extension
}

// WriteFiles writes a format that has a file for each document. An output that ends in
// the format's extension takes one document, and any other is a folder.
func WriteFiles(ctx context.Context, out *codec.Output, f codec.Format, documents corpus.Stream, encode func(corpus.Document) ([]byte, error)) error {
	if IsOneFile(out.Path, f.EachFile) {
		count := 0
		return out.WriteEach(ctx, documents, func(_ []byte, document corpus.Document) ([]byte, error) {
			count++
			if count > 1 {
				return nil, files.Errorf(out.Path, 0, "holds only one document, and there are more: name a folder, with --output-format %s", f.Name)
			}
			return encode(document)
		})
	}
	return files.WriteFolder(ctx, out.Path, func(dir string) error {
		taken := map[string]string{}
		for document, err := range documents {
			if err != nil {
				return err
			}
			file := FileName(document) + f.EachFile
			folded := strings.ToLower(escapeInvalid(file))
			if other, ok := taken[folded]; ok {
				return document.Errorf("its file would be that of %q on a disk that ignores case", other)
			}
			taken[folded] = document.ID
			data, err := encode(document)
			if err != nil {
				return err
			}
			staged := filepath.Join(dir, file)
			err = os.MkdirAll(filepath.Dir(staged), 0o777)
			if err == nil {
				err = os.WriteFile(staged, data, 0o666)
			}
			if err != nil {
				return files.At(filepath.Join(out.Path, file), 0, err)
			}
		}
		return nil
	})
}
