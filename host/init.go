package host

import (
	"context"
	"io/fs"
	"path"
	"path/filepath"

	"github.com/postil/postil/configs"
	"github.com/postil/postil/examples"
	"github.com/postil/postil/host/internal/platform/files"
)

// Init writes the bundled configs and examples into dir, under configs/ and
// examples/, and a quickstart.toml beside them. If a file that it would replace
// is a person's, as [WithForce] describes, it writes nothing.
func Init(ctx context.Context, dir string) error {
	bundle := map[string][]byte{
		"quickstart.toml": []byte("# postil run quickstart.toml\nextends = \"configs/quickstart.toml\"\n"),
	}
	for folder, tree := range map[string]fs.FS{"configs": configs.Files, "examples": examples.Files} {
		err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && path.Ext(name) != ".go" {
				bundle[filepath.Join(folder, name)], err = fs.ReadFile(tree, name)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return files.WriteBundle(ctx, "init", dir, bundle)
}
