# Data on which the values that a report could mix up all differ.

draw <- function(sizes, means, spreads, mixing, units, offsets) {
  k <- rep(seq_along(sizes), sizes)
  x <- (matrix(rnorm(length(k) * ncol(means)), length(k)) * spreads[k, ]) %*% mixing + means[k, ]
  x <- round(t(t(x) * units + offsets), 2)
  data.frame(x, kind = names(sizes)[k])[sample(length(k)), ]
}

# Three classes of unequal spread. Height differs most alone, and girth weighs most on LD1.
trees <- function(sizes, apart = 1) {
  means <- apart * rbind(c(0.9, 2.1, 0.2, 0.3), c(0, 0, 0, 0), c(2.1, 1.2, 0.5, -0.6))
  colnames(means) <- c("girth", "height", "bark", "leaf")
  spreads <- rbind(c(1, 1, 1, 1), c(0.5, 0.6, 1.9, 0.5), c(1.4, 1.2, 0.5, 1.9))
  mixing <- rbind(c(1, 0.2, 0.9, 0), c(0, 1, 0.1, 0.3), c(0, 0, 0.5, 0), c(0, 0, 0, 1))
  draw(sizes, means, spreads, mixing, c(4, 2, 1, 3), c(40, 20, 9, 30))
}

# Classes of equal spread, of which the second stands apart.
patients <- function(sizes, apart = 1) {
  means <- apart * rbind(c(0, 0, 0), c(0.7, -1.4, 0.1), c(-1, 0, 1))
  colnames(means) <- c("pulse", "iron", "sleep")
  mixing <- rbind(c(1, 0.3, 0), c(0, 1, 0.2), c(0, 0, 1))
  draw(sizes, means, matrix(1, 3, 3), mixing, c(8, 3, 1), c(70, 18, 7))
}

forest <- function() {
  rows <- trees(c(ash = 62, elm = 85, oak = 43))
  rows$height[c(5, 40, 41)] <- NA
  rows$kind[c(9, 77)] <- NA
  odd <- which(rows$kind == "elm")[20]
  rows[odd, c("girth", "leaf")] <- rows[odd, c("girth", "leaf")] + c(13, 9)
  rows
}

visits <- function() {
  people <- patients(c(fit = 15, ill = 15), apart = 1.6)
  rows <- cbind(people, person = sprintf("p%02d", 1:30))[rep(1:30, each = 4), ]
  rows[1:3] <- round(rows[1:3] + t(matrix(rnorm(3 * nrow(rows)), 3) * c(4, 1.5, 0.5)), 2)
  rows
}

seeded <- function(seed, rows) {
  set.seed(seed)
  rows
}

simulated <- function() list(
  trees = seeded(2, forest()),
  trees_test = seeded(4, trees(c(ash = 21, elm = 17, oak = 15))),
  trees_moved = seeded(3, trees(c(ash = 31, elm = 17, oak = 25), apart = 0.2)),
  patients = seeded(1, patients(c(fit = 110, ill = 37))),
  patients_test = seeded(5, patients(c(fit = 28, ill = 19))),
  costs = data.frame(actual = c("fit", "ill"), fit = c(0, 7), ill = c(2, 0)),
  noise = seeded(6, patients(c(fit = 41, ill = 30, well = 22), apart = 0)),
  visits = seeded(7, visits()),
  batch_before = seeded(8, patients(c(fit = 150, ill = 90, well = 60), apart = 1.5)),
  batch_added = seeded(9, transform(
    patients(c(fit = 25, ill = 55, well = 40), apart = 1.5),
    iron = round(iron + 5 * (kind == "ill"), 2), sleep = round(sleep - 0.9, 2)
  ))
)
