"""The pipeline and the figures from Python: `tl.run`, `tl.load`, `tl.axis` and `tl.plot`."""
