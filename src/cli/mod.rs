//! Parse arguments and pick a command.
