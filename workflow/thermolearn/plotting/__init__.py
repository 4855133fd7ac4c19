"""The toolkit and the style that all figures share."""
