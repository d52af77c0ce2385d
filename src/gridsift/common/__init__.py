"""What every layer uses: errors, messages, compiling and parallel work."""
