"""The passes over the data. They leave a `Study`, from which every stage works."""
