# JSON without a package. A named list is an object, a matrix a list of rows, and I(x) a list
# even where x has one element.

json <- function(x, depth = 0) {
  if (is.list(x) && !is.null(names(x))) {
    x <- Filter(Negate(is.null), x)
    gap <- if (depth < 2) paste0("\n", strrep(" ", depth)) else ""
    items <- paste0(gap, '"', names(x), '": ', vapply(x, json, "", depth + 1), recycle0 = TRUE)
    return(paste0("{", paste(items, collapse = if (depth < 2) "," else ", "), "}"))
  }
  if (is.matrix(x)) x <- lapply(seq_len(nrow(x)), function(i) I(unname(x[i, ])))
  items <- if (is.list(x)) vapply(x, json, "", 2) else scalars(x)
  bare <- length(x) == 1 && !is.list(x) && !inherits(x, "AsIs")
  if (bare) items else paste0("[", paste(items, collapse = ", "), "]")
}

scalars <- function(x) {
  text <- if (is.logical(x)) tolower(x) else if (is.numeric(x)) sprintf("%.12g", x)
  ifelse(is.na(x), "null", if (is.null(text)) sprintf('"%s"', x) else text)
}

write_json <- function(x, path) writeLines(enc2utf8(json(x)), path, useBytes = TRUE)
