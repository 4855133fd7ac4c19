"""The HTML report: one offline page with the figures, the verdicts on the claims and the flagged cells."""
