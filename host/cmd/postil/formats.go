package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/postil/postil/host"
)

// formatFlags are the flags of a command that reads corpora, and may write one.
type formatFlags struct {
	in        host.Format
	outFormat string
}

// reads adds the flags for reading.
func (f *formatFlags) reads(cmd *cobra.Command) {
	readable, _ := host.Formats()
	flags := cmd.Flags()
	flags.Var((*perFile)(&f.in.Format), "input-format", "read one corpus, or all, as `[FILE=]FORMAT`: "+strings.Join(readable, ", "))
	complete(cmd, "input-format", readable)
	encodingFlag(cmd, &f.in.Encoding)
	flags.StringVar(&f.in.LabelFrom, "label-from", "", "take labels from the `id|type` of an annotation (default type in brat, id in PubTator)")
	flags.StringVar(&f.in.TextColumn, "text-column", "", "take the text from the column or JSON key `NAME`")
	flags.StringVar(&f.in.LabelColumn, "label-column", "", "take labels from the column `NAME`, or in CoNLL from the column of that number")
	flags.StringVar(&f.in.LabelConfig, "label-config", "", "take Label Studio's names from the labelling config `FILE`")
}

// readsAndWrites adds the flags for reading and for writing.
func (f *formatFlags) readsAndWrites(cmd *cobra.Command) {
	f.reads(cmd)
	_, writable := host.Formats()
	formatFlag(cmd, &f.outFormat, "output-format", "write the corpus as `FORMAT`", writable)
}

func formatFlag(cmd *cobra.Command, value *string, name, usage string, formats []string) {
	cmd.Flags().StringVar(value, name, "", usage+": "+strings.Join(formats, ", "))
	complete(cmd, name, formats)
}

func complete(cmd *cobra.Command, flag string, values []string) {
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)) // It fails only for a flag that does not exist.
}

func encodingFlag(cmd *cobra.Command, value *string) {
	cmd.Flags().Var((*perFile)(value), "encoding", "read one text file, or all, in the encoding `[FILE=]NAME`, such as windows-1252 (default UTF-8)")
}

// perFile is a flag that can be repeated, once for each input. It keeps its values one to a line.
type perFile string

func (p *perFile) String() string { return string(*p) }

func (p *perFile) Type() string { return "string" }

func (p *perFile) Set(value string) error {
	*p = perFile(strings.TrimPrefix(string(*p)+"\n"+value, "\n"))
	return nil
}

func (f *formatFlags) output() host.Format {
	out := f.in
	out.Format = f.outFormat
	return out
}
