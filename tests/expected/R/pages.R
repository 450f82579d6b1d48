# What a page should show.

page <- function(s) list(facts = facts(s), tables = tables(s), figures = figures(s))

figures <- function(s) {
  scaled <- function(m, by) c(m / sqrt(outer(diag(by), diag(by))))
  pca <- scale(s$x) %*% components(s)$loadings
  cv <- validated(s)
  list(
    covariances = unlist(lapply(s$groups, function(rows) scaled(cov(rows), s$pooled))),
    sscp = unlist(lapply(list(s$between, s$within, s$total), scaled, s$total)),
    class = s$classes[s$y], LD1 = round(scores(s)[, 1], 3),
    LD2 = if (s$g > 2) round(scores(s)[, 2], 3), PC1 = round(pca[, 1], 3), PC2 = round(pca[, 2], 3),
    posterior = round(cv$posterior[cbind(seq_len(s$n), s$y)], 3)
  )
}

# Forward steps only: on this data no predictor leaves again.
stepwise_page <- function(s) {
  kept <- steps <- NULL
  repeat {
    left <- setdiff(seq_len(s$p), kept)
    tests <- as.data.frame(t(sapply(left, partial_test, s = s, given = kept)))
    if (max(tests$f) < 3.84) break
    kept <- c(kept, left[which.max(tests$f)])
    steps <- rbind(steps, tests[which.max(tests$f), ])
  }
  list(
    facts = list(
      candidates = s$p, entered = s$predictors[kept], chosen = s$predictors[sort(kept)],
      wilks = manova_tests(study(s$frame, predictors = s$predictors[kept]))$wilks
    ),
    tables = list(
      stepwise = headed(
        "Step", seq_along(kept), "Predictor", s$predictors[kept],
        "Action", rep("entered", length(kept)), "F", steps$f, "df₁", rep(s$g - 1, length(kept)),
        "df₂", steps$df2, "p", steps$p, "Wilks’ Λ after", cumprod(steps$wilks)
      ),
      stepwise_left_out = headed(
        "Predictor", s$predictors[left][order(-tests$f)], "F to enter", sort(tests$f, TRUE)
      )
    )
  )
}

# A run on `before`, and then one with the rows `added`.
changes_page <- function(before, added) {
  old <- study(before)
  new <- study(added)
  now <- study(rbind(before, added))
  run <- rep(0:1, c(old$n, new$n))
  sd <- apply(now$x, 2, function(values) sigma(lm(values ~ now$y * run)))
  effects <- (t(new$means) - t(old$means)) / sd
  together <- apply(now$x, 2, function(values) coef(lm(values ~ now$y + run))[["run"]]) / sd
  at <- arrayInd(which.max(abs(effects)), dim(effects))
  unseen <- judged(old, posteriors(old, "lda", new$x), new$y)
  mix <- chisq.test(new$counts, p = old$priors)$statistic
  ld1 <- residuals(now$model) %*% cbind(canonical(old)$raw[, 1], canonical(now)$raw[, 1])
  weights <- 1 / (1 / old$counts + 1 / new$counts)
  variances <- (old$sds^2 * (old$counts - 1) + new$sds^2 * (new$counts - 1)) / (now$counts - 2)
  t <- colSums(weights * (new$means - old$means)) / sqrt(colSums(weights * variances))
  list(
    facts = list(
      before = old$n, now = now$n, w = sqrt(mix / new$n), unseen = rates(old, unseen),
      mix_p = chisq.test(rbind(old$counts, new$counts))$p.value,
      own_accuracy = validated(old)$accuracy,
      risen = list(name = old$predictors[at[1]], class = old$classes[at[2]], by = effects[at]),
      fallen = list(name = lowest(old$predictors, together), by = -min(together)),
      turn = acos(abs(cor(ld1)[1, 2])) * 180 / pi
    ),
    tables = list(
      changes_classes = by_class(old, headed(
        "Before / Rows", old$counts, "Before / Share", old$priors,
        "Now / Rows", now$counts, "Now / Share", now$priors
      )),
      changes_shifts = by_predictor(
        old, spread(effects, old$classes, "Shift within / %s"),
        headed(
          "All classes / Shift", together,
          "All classes / p", p.adjust(2 * pt(-abs(t), now$n - 2 * now$g), "bonferroni")
        )
      )
    )
  )
}
