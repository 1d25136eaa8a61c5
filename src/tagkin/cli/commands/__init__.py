"""The subcommands. Each imports heavy modules inside its function, to keep --help quick."""
