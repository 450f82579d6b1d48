"""What Quarto, pandoc and LaTeX add to CommonMark."""
