# The report's tables, as columns under the headings that the reader sees.

# Headings alternate with values, since R's argument names are not Unicode in every locale.
headed <- function(...) {
  items <- list(...)
  columns <- setNames(items[c(FALSE, TRUE)], unlist(items[c(TRUE, FALSE)]))
  lapply(Filter(Negate(is.null), columns), function(values) I(as.vector(values)))
}

# The columns of a matrix, under headings such as "ash / Mean".
spread <- function(m, names, heading = "%s") {
  setNames(lapply(seq_along(names), function(j) I(as.vector(m[, j]))), sprintf(heading, names))
}

by_class <- function(s, ...) c(headed("Class", s$classes), ...)
by_predictor <- function(s, ...) c(headed("Predictor", s$predictors), ...)
square <- function(s, m) by_predictor(s, spread(m, s$predictors))
yes_no <- function(x) ifelse(x, "yes", "no")

by_actual <- function(s, m, total = rowSums(m)) c(
  headed("Actual class", s$classes, "Total", total), spread(m, s$classes, "Predicted class / %s")
)

# With subjects, these come from random permutations or are not shown.
by_row <- function(s, values) if (is.null(s$subjects)) values

description_tables <- function(s) {
  sd <- apply(s$x, 2, sd)
  departures <- t(s$means) - colMeans(s$x)
  stacked <- function(f) c(
    headed("Class", rep(s$classes, each = s$p), "Predictor", rep(s$predictors, s$g)),
    spread(do.call(rbind, lapply(s$groups, f)), s$predictors)
  )
  incomplete <- table(factor(s$frame[[s$target]][!s$complete], s$classes))
  list(
    classes = by_class(s, headed(
      "Rows used", s$counts, "Share", s$counts / s$n, "Prior", s$priors,
      "Rows not used / Incomplete", if (any(incomplete > 0)) incomplete
    )),
    descriptives = by_predictor(
      s, spread(t(s$means), s$classes, "%s / Mean"), spread(t(s$sds), s$classes, "%s / SD"),
      headed("All rows / Mean", colMeans(s$x), "All rows / SD", sd)
    ),
    means = by_predictor(
      s, headed("Grand mean", colMeans(s$x)),
      spread(departures, s$classes, "Class mean minus grand mean / %s")
    ),
    standardized_means = by_predictor(
      s, spread(departures / sd, s$classes, "Mean / %s"),
      spread(t(s$sds) / sd, s$classes, "SD / %s")
    ),
    between = square(s, s$between), within = square(s, s$within), total = square(s, s$total),
    sscp = headed(
      "Matrix", c("B, between", "W, within", "T, total"), "df", c(s$g - 1, s$n - s$g, s$n - 1),
      "Trace", sapply(list(s$between, s$within, s$total), function(m) sum(diag(m))),
      "Rank", c(s$g - 1, s$p, s$p), "Determinant", c(0, det(s$within), det(s$total)),
      "ln determinant", c(NA, log_det(s$within), log_det(s$total))
    ),
    total_covariance = square(s, cov(s$x)), total_correlation = square(s, cor(s$x)),
    pooled_covariance = square(s, s$pooled), pooled_correlation = square(s, cov2cor(s$pooled)),
    between_covariance = square(s, s$between / (s$g - 1)),
    canonical_correlation = square(s, with_indicators(s)),
    class_covariance = stacked(cov), class_correlation = stacked(cor)
  )
}

# By the definition: from the correlations of the predictors and indicators of the classes.
with_indicators <- function(s) {
  y <- model.matrix(s$model)[, -1, drop = FALSE]
  solve(cor(s$x), cor(s$x, y)) %*% solve(cor(y), cor(y, s$x))
}

assumption_tables <- function(s) {
  m <- mardia(s)
  box <- box_m(s)
  tolerance <- sapply(seq_len(s$p), function(j) {
    1 - summary(lm(residuals(s$model)[, j] ~ residuals(s$model)[, -j]))$r.squared
  })
  far <- outliers(s)
  list(
    shapiro = by_predictor(
      s, spread(t(shapiro(s, "statistic")), s$classes, "%s / W"),
      spread(t(shapiro(s, "p.value")), s$classes, "%s / p")
    ),
    mardia = by_class(s, headed(
      "Skewness / b₁", m$b1, "Skewness / χ²", m$chi2, "Skewness / df", rep(m$df, s$g),
      "Skewness / p", m$p[, 1], "Kurtosis / b₂", m$b2, "Kurtosis / Expected", m$expected,
      "Kurtosis / z", m$z, "Kurtosis / p", m$p[, 2]
    )),
    box_m = headed(
      "Approximation", c("χ²", "F"), "Box’s M", rep(box$m, 2), "Statistic", c(box$chi2, box$f),
      "df₁", rep(box$df, 2), "df₂", c(NA, box$df2), "p", c(box$p, upper_f(box$f, box$df, box$df2))
    ),
    log_determinants = headed(
      "Covariance matrix", c(s$classes, "Pooled"), "df", c(s$counts - 1, s$n - s$g),
      "ln determinant", c(box$log_dets, box$log_det_pooled)
    ),
    collinearity = by_predictor(s, headed("Tolerance", tolerance, "VIF", 1 / tolerance)),
    outliers = if (nrow(far)) headed(
      "Row", far$row, "Class", far$class, "D² from its class", far$d2,
      "Nearest class", s$classes[far$nearest]
    )
  )
}

separation_tables <- function(s) {
  tests <- sapply(manova_tests(s), unlist)
  pairs <- t(combn(s$g, 2))
  d2 <- distances(s, s$means)[pairs]
  df2 <- s$n - s$g - s$p + 1
  f <- d2 / (1 / s$counts[pairs[, 1]] + 1 / s$counts[pairs[, 2]]) * df2 / (s$p * (s$n - s$g))
  list(
    manova = headed(
      "Statistic", c("Pillai’s trace", "Wilks’ Λ", "Hotelling–Lawley trace", "Roy’s largest root λ"),
      "Value", tests["value", ], "statsmodels", tests["value", ], "F", by_row(s, tests["f", ]),
      "df₁", by_row(s, tests["df1", ]), "df₂", by_row(s, tests["df2", ]),
      "p", by_row(s, tests["p", ])
    ),
    distances = headed(
      "Class", s$classes[pairs[, 1]], "Against", s$classes[pairs[, 2]], "D", sqrt(d2), "D²", d2,
      "F", by_row(s, f), "p", by_row(s, p.adjust(upper_f(f, s$p, df2), "bonferroni"))
    )
  )
}

function_tables <- function(s) {
  f <- canonical(s)
  names <- paste0("LD", seq_along(f$eigenvalues))
  last <- tail(names, 1)
  shares <- prop.table(f$eigenvalues)
  rule <- classification_functions(s)
  with_constant <- headed("Predictor", c(s$predictors, "(Constant)"))
  list(
    eigenvalues = headed(
      "Function", names, "Eigenvalue λ", f$eigenvalues, "Share", shares,
      "Cumulative", cumsum(shares), "Canonical correlation", f$correlations,
      "Squared", f$correlations^2
    ),
    sequential_tests = headed(
      "Functions", ifelse(names == last, last, paste(names, "to", last)), "Wilks’ Λ", f$wilks,
      "χ²", by_row(s, f$chi2), "df", f$df, "p", by_row(s, upper_chi2(f$chi2, f$df))
    ),
    standardized_coefficients = by_predictor(
      s, spread(f$standardized, names, "Standardized / %s"),
      spread(f$structure, names, "Structure / %s")
    ),
    raw_coefficients = c(with_constant, spread(rbind(f$raw, -colMeans(s$x) %*% f$raw), names)),
    centroids = by_class(
      s, spread(f$centroids, names, "Centroid / %s"),
      spread(apply(scores(s), 2, tapply, s$y, sd), names, "SD of scores / %s")
    ),
    classification_functions = c(
      with_constant, spread(rbind(t(rule$coefficients), rule$constants), s$classes)
    ),
    fisher = if (s$g == 2) by_predictor(s, headed("Weight", diff(rule$coefficients)))
  )
}

classification_tables <- function(s) {
  fit <- apparent(s)
  cv <- validated(s)
  rules <- list(lda = validated(s, "lda"), qda = validated(s, "qda"))
  of <- function(rows, name) unlist(lapply(rows, `[[`, name))
  both <- function(name) of(list(fit, cv), name)
  ends <- sapply(s$classes, function(k) share_interval(s, cv$right, s$y == k))
  own <- cv$posterior[cbind(seq_len(s$n), s$y)]
  wrong <- head(intersect(order(own), which(!cv$right)), 15)
  list(
    costs = if (!is.null(s$costs)) by_actual(s, s$costs, NULL),
    confusion = by_actual(s, fit$confusion),
    validated_confusion = by_actual(s, cv$confusion),
    other_confusion = by_actual(s, rules[[setdiff(names(rules), s$method)]]$confusion),
    test_confusion = if (!is.null(s$test)) by_actual(s, tested(s)$confusion),
    ld1_rule = by_actual(s, ld1_rule(s)),
    performance = headed(
      "Estimate", c("Apparent", "Cross-validated"), "Errors", both("errors"),
      "Error rate", both("error"), "Prior-weighted error", both("weighted_error"),
      "Accuracy", both("accuracy"), "Balanced accuracy", both("balanced"),
      "Cohen’s κ", both("kappa"), "Expected cost", both("cost")
    ),
    class_performance = by_class(s, headed(
      "Prior", s$priors, "Apparent error", 1 - fit$recall, "Cross-validated / Error", 1 - cv$recall,
      "Cross-validated / Recall", cv$recall, "Cross-validated / Precision", cv$precision,
      "Cross-validated / From", ends[1, ], "Cross-validated / To", ends[2, ],
      "Cross-validated / In these rows", if (any(s$priors != s$counts / s$n)) cv$row_precision
    )),
    comparison = headed(
      "Rule", c("LDA", "QDA"),
      "Apparent error", c(apparent(s, "lda")$error, apparent(s, "qda")$error),
      "Cross-validated / Error", of(rules, "error"),
      "Cross-validated / Prior-weighted error", of(rules, "weighted_error"),
      "Cross-validated / Balanced accuracy", of(rules, "balanced"),
      "Cross-validated / Rows that only it gets right",
      with(rules, c(sum(lda$right & !qda$right), sum(qda$right & !lda$right))),
      "Cross-validated / Expected cost", of(rules, "cost")
    ),
    decision = if (s$g == 2) decision_table(s, cv, ends),
    thresholds = if (s$g == 2) thresholds_table(s, cv),
    auc = if (s$g > 2) by_class(s, headed(
      "Mean posterior of the actual class", tapply(own, s$y, mean), "AUC", auc(s, cv$posterior)
    )),
    misclassified = headed(
      "Row", which(s$used)[wrong], "Actual", s$y[wrong], "Predicted", cv$predicted[wrong],
      "Posterior / Actual", own[wrong],
      "Posterior / Predicted", cv$posterior[cbind(wrong, cv$predicted[wrong])]
    ),
    unlabelled = unlabelled_table(s)
  )
}

# The limits of a ratio of rates are where a limit of top - ratio * bottom is zero.
predictive_limits <- function(hit, false, prior) {
  gap <- function(value, side) {
    ratio <- value / (1 - value) * (1 - prior) / prior
    spread <- sqrt((hit[1] - hit[side])^2 + ratio^2 * (false[1] - false[5 - side])^2)
    hit[1] - ratio * false[1] + c(0, -1, 1)[side] * spread
  }
  low <- if (hit[1] > 0) uniroot(gap, c(0, 1 - 1e-9), side = 2, tol = 1e-13)$root else 0
  c(low, if (false[1] > 0) uniroot(gap, c(0, 1 - 1e-9), side = 3, tol = 1e-13)$root else 1)
}

decision_table <- function(s, cv, ends) {
  both <- 2:1  # The second class is the positive one.
  found <- rbind(cv$recall, ends)
  values <- sapply(both, function(k) c(
    cv$precision[k], predictive_limits(found[, k], 1 - found[c(1, 3, 2), 3 - k], s$priors[k])
  ))
  measures <- c(
    "Sensitivity", "Specificity", "Positive predictive value (PPV)",
    "Negative predictive value (NPV)"
  )
  rows <- t(cbind(found[, both], values))
  c(headed("Measure", measures), spread(rows, c("Estimate", "From", "To")))
}

thresholds_table <- function(s, cv) {
  cuts <- c(0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9)
  rows <- t(sapply(cuts, function(cut) {
    rates <- prop.table(table(s$y, factor(cv$posterior[, 2] >= cut, c(TRUE, FALSE))), 1)
    joint <- s$priors * rates
    right <- prop.table(joint, 2)
    c(sum(joint[, 1]), rates[2, 1], rates[1, 2], right[2, 1], right[1, 2])
  }))
  names <- c("Called positive", "Sensitivity", "Specificity", "PPV", "NPV")
  c(headed("Threshold", cuts), spread(rows, names))
}

unlabelled_table <- function(s) {
  rows <- which(s$complete & !s$used)
  if (!length(rows)) return(NULL)
  new <- as.matrix(s$frame[rows, s$predictors])
  posterior <- posteriors(s, s$method, new)
  # A new row's D², suitably scaled, is Hotelling's T².
  typical <- sapply(seq_len(s$g), function(k) {
    n <- s$counts[k]
    df <- if (s$method == "lda") s$n - s$g else n - 1
    d2 <- mahalanobis(new, s$means[k, ], if (s$method == "lda") s$pooled else cov(s$groups[[k]]))
    upper_f(d2 * n / (n + 1) * (df - s$p + 1) / (df * s$p), s$p, df - s$p + 1) >= 0.01
  })
  headed(
    "Row", rows, "Predicted", s$classes[apply(posterior, 1, which.max)],
    "Posterior", apply(posterior, 1, max), "Atypical of every class", yes_no(rowSums(typical) == 0)
  )
}

follow_up_tables <- function(s) {
  one <- alone(s)
  partial <- beside(s)
  level <- s$alpha / s$p
  list(
    anova = by_predictor(s, headed(
      "Sum of squares / Between", diag(s$between), "Sum of squares / Within", diag(s$within),
      "Λ", one$wilks, "F", one$f, "p", one$p, "η²", 1 - one$wilks, "Sig.", yes_no(one$p < level)
    )),
    f_to_remove = by_predictor(s, headed(
      "Partial Λ", partial$wilks, "F to remove", partial$f, "p", partial$p,
      "Significant", yes_no(partial$p < level)
    )),
    pairwise = pairwise_table(s, intersect(order(one$wilks), which(one$p < level)))
  )
}

pairwise_table <- function(s, columns) {
  if (!length(columns)) return(NULL)
  pairs <- t(combn(s$g, 2))
  a <- pairs[, 1]
  b <- pairs[, 2]
  sd <- rep(sqrt(diag(s$pooled))[columns], each = nrow(pairs))
  gap <- c(s$means[b, columns] - s$means[a, columns])
  u <- tested_units(s)
  se <- rep(sqrt(diag(u$pooled))[columns], each = nrow(pairs))
  se <- se * sqrt(1 / u$counts[a] + 1 / u$counts[b])
  margin <- qt(1 - s$alpha / 2 / nrow(pairs), u$n - s$g) * se
  p <- sapply(columns, function(j) {
    pairwise.t.test(u$x[, j], u$y, "bonferroni")$p.value[cbind(b - 1, a)]
  })
  headed(
    "Predictor", rep(s$predictors[columns], each = nrow(pairs)),
    "Class", rep(s$classes[b], length(columns)), "Minus", rep(s$classes[a], length(columns)),
    "Difference", gap, "Interval / From", gap - margin, "Interval / To", gap + margin,
    "d", gap / sd, "p", p
  )
}

exploration_tables <- function(s) {
  variables <- cbind(s$x, scores(s))
  squares <- apply(variables, 2, function(values) anova(lm(values ~ s$y))$`Mean Sq`)
  pairs <- t(combn(s$p, 2))
  pairs <- pairs[order(-abs(cor(s$x)[pairs])), ]
  tests <- apply(pairs, 1, function(j) {
    test <- cor.test(s$x[, j[1]], s$x[, j[2]], conf.level = 1 - s$alpha)
    c(test$estimate, test$conf.int, test$p.value)
  })
  pca <- components(s)
  names <- paste0("PC", seq_len(s$p))
  list(
    separations = headed(
      "Variable", c(s$predictors, paste0("LD", seq_len(s$g - 1))),
      "Variance / Within classes", squares[2, ], "Variance / Between classes", squares[1, ],
      "Separation", squares[1, ] / squares[2, ]
    ),
    correlations = headed(
      "Predictor", s$predictors[pairs[, 1]], "With", s$predictors[pairs[, 2]], "r", tests[1, ],
      "Interval / From", tests[2, ], "Interval / To", tests[3, ], "p", tests[4, ],
      "Covariance / Within", s$pooled[pairs], "Covariance / Between", s$between[pairs] / (s$g - 1)
    ),
    pca = headed(
      "Component", names, "SD", pca$sdev, "Variance", pca$sdev^2, "Share", pca$sdev^2 / s$p,
      "Cumulative", cumsum(pca$sdev^2) / s$p
    ),
    loadings = by_predictor(s, spread(pca$loadings, names))
  )
}

tables <- function(s) c(
  description_tables(s), assumption_tables(s), separation_tables(s), function_tables(s),
  classification_tables(s), follow_up_tables(s), exploration_tables(s)
)
