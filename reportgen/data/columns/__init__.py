"""What the cells mean, and which role each column has."""
