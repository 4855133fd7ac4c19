"""The statuses of batch learning, for the report."""

from thermolearn.study.glossary import Glossary

GLOSSARY = Glossary(
    flags={"coarse": "The time step is long enough to bias the cell."},
)
