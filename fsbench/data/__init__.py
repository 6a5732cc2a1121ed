"""Reading tables. Only Datasets and plain values leave, through `source.Source` and `load.load_dataset`."""
