"""The toolkit of all figures.

A figure is a function under `@drawing`. It chooses its part of a table with `view`, takes its panels from
`sheet`, and draws with `marks`, in the `colours` and `words` that all share. `style`, `words` and `view`
import no Matplotlib, so a study may use them.
"""
