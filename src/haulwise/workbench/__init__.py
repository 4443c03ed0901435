"""The workbench: a page in the browser over a folder of ordinary files. It is a thin layer on the Python API."""
