"""The code that all figures share.

A figure is a function under `@drawing`. It chooses its part of a table with `view`, gets its panels from
`layout`, and draws with `marks`, using the common `colours` and `labels`. The `theme` comes from seaborn.

`style`, `labels` and `view` import neither seaborn nor Matplotlib, so a study may import them.
"""
