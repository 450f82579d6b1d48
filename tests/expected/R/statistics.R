# The analysis: R's own functions where it has them, and the published formulas elsewhere.

study <- function(frame, target = "kind", predictors = setdiff(names(frame), c(target, subject)),
                  method = "lda", priors = NULL, costs = NULL, alpha = 0.05, test = NULL,
                  subject = NULL) {
  complete <- complete.cases(frame[predictors])
  used <- complete & !is.na(frame[[target]])
  x <- as.matrix(frame[used, predictors])
  y <- factor(frame[[target]][used])
  classes <- levels(y)
  n <- nrow(x)
  p <- ncol(x)
  g <- nlevels(y)
  counts <- tabulate(y)
  if (is.null(priors)) priors <- counts / n
  subjects <- if (!is.null(subject)) frame[[subject]][used]

  groups <- lapply(classes, function(k) x[y == k, ])
  means <- t(sapply(groups, colMeans))
  sds <- t(sapply(groups, apply, 2, sd))
  model <- manova(x ~ y)
  between <- summary(model)$SS$y
  within <- summary(model)$SS$Residuals
  total <- cov(x) * (n - 1)
  pooled <- within / (n - g)
  environment()
}

# Each column's sign, such that its largest entry is positive.
signs <- function(m) diag(apply(m, 2, function(v) sign(v[which.max(abs(v))])), ncol(m))
log_det <- function(m) as.numeric(determinant(m)$modulus)
upper_f <- function(f, df1, df2) pf(f, df1, df2, lower.tail = FALSE)
upper_chi2 <- function(chi2, df) pchisq(chi2, df, lower.tail = FALSE)

wilson <- function(rate, n, alpha) {
  suppressWarnings(prop.test(rate * n, n, conf.level = 1 - alpha, correct = FALSE))$conf.int[1:2]
}

manova_tests <- function(s) {
  tests <- c(pillai = "Pillai", wilks = "Wilks", hotelling_lawley = "Hotelling-Lawley", roy = "Roy")
  lapply(tests, function(test) {
    row <- summary(s$model, test = test)$stats[1, -1]
    setNames(as.list(row), c("value", "f", "df1", "df2", "p"))
  })
}

canonical <- function(s) {
  fit <- MASS::lda(s$x, s$y)
  structure <- cor(residuals(s$model), residuals(s$model) %*% fit$scaling)
  raw <- fit$scaling %*% signs(structure)
  eigenvalues <- fit$svd^2 * (s$g - 1) / (s$n - s$g)
  wilks <- rev(cumprod(rev(1 / (1 + eigenvalues))))
  m <- seq_along(eigenvalues)
  list(
    eigenvalues = eigenvalues, correlations = sqrt(eigenvalues / (1 + eigenvalues)), wilks = wilks,
    chi2 = -(s$n - 1 - (s$p + s$g) / 2) * log(wilks), df = (s$p - m + 1) * (s$g - m), raw = raw,
    standardized = raw * sqrt(diag(s$pooled)), structure = structure %*% signs(structure),
    centroids = sweep(s$means, 2, colMeans(s$x)) %*% raw
  )
}

scores <- function(s) scale(s$x, scale = FALSE) %*% canonical(s)$raw
distances <- function(s, rows) apply(s$means, 1, function(m) mahalanobis(rows, m, s$pooled))

classification_functions <- function(s) {
  weights <- s$means %*% solve(s$pooled)
  list(coefficients = weights, constants = log(s$priors) - rowSums(weights * s$means) / 2)
}

# The F test of the class for predictor j, with the predictors `given` as covariates.
partial_test <- function(s, j, given = NULL) {
  covariates <- cbind(1, s$x[, given, drop = FALSE])
  test <- anova(lm(s$x[, j] ~ 0 + covariates), lm(s$x[, j] ~ 0 + covariates + s$y))
  c(f = test$F[2], p = test$`Pr(>F)`[2], wilks = test$RSS[2] / test$RSS[1], df2 = test$Res.Df[2])
}

each_predictor <- function(s, test) as.data.frame(t(sapply(seq_len(s$p), test)))

# Subjects and classes here are all of one size, so the tests are those on their means.
tested_units <- function(s) {
  if (is.null(s$subjects)) return(s)
  study(aggregate(s$x, list(person = s$subjects, kind = s$y), mean)[-1], alpha = s$alpha)
}

alone <- function(s) {
  units <- tested_units(s)
  found <- each_predictor(units, function(j) partial_test(units, j))
  found$wilks <- each_predictor(s, function(j) partial_test(s, j))$wilks
  found
}

beside <- function(s) {
  units <- tested_units(s)
  each_predictor(units, function(j) partial_test(units, j, -j))
}

components <- function(s) {
  fit <- prcomp(s$x, scale. = TRUE)
  list(sdev = fit$sdev, loadings = fit$rotation %*% signs(fit$rotation))
}

# Box (1949).
box_m <- function(s) {
  p <- s$p
  dfs <- s$counts - 1
  log_dets <- sapply(s$groups, function(rows) log_det(cov(rows)))
  m <- sum(dfs) * log_det(s$pooled) - sum(dfs * log_dets)
  df <- (s$g - 1) * p * (p + 1) / 2
  c1 <- (sum(1 / dfs) - 1 / sum(dfs)) * (2 * p^2 + 3 * p - 1) / (6 * (p + 1) * (s$g - 1))
  c2 <- (sum(1 / dfs^2) - 1 / sum(dfs)^2) * (p - 1) * (p + 2) / (6 * (s$g - 1))
  stopifnot(c2 > c1^2)  # Otherwise F takes another form.
  df2 <- (df + 2) / (c2 - c1^2)
  list(
    m = m, chi2 = (1 - c1) * m, df = df, p = upper_chi2((1 - c1) * m, df), log_dets = log_dets,
    log_det_pooled = log_det(s$pooled), f = m * (1 - c1 - df / df2) / df, df2 = df2
  )
}

shapiro <- function(s, part) {
  t(sapply(s$groups, apply, 2, function(values) unname(shapiro.test(values)[[part]])))
}

# Mardia (1970), with the finite-sample moments of Mardia (1974).
mardia <- function(s) {
  n <- s$counts
  p <- s$p
  products <- lapply(s$groups, function(rows) {
    centred <- scale(rows, scale = FALSE)
    centred %*% solve(crossprod(centred) / nrow(rows), t(centred))
  })
  b1 <- sapply(products, function(d) mean(d^3))
  b2 <- sapply(products, function(d) mean(diag(d)^2))
  chi2 <- b1 * (p + 1) * (n + 1) * (n + 3) / (6 * ((n + 1) * (p + 1) - 6))
  df <- choose(p + 2, 3)
  expected <- p * (p + 2) * (n - 1) / (n + 1)
  variance <- 8 * p * (p + 2) * (n - 3) * (n - p - 1) * (n - p + 1) / (n + 1)^2 / (n + 3) / (n + 5)
  z <- (b2 - expected) / sqrt(variance)
  holm <- matrix(p.adjust(c(upper_chi2(chi2, df), 2 * pnorm(-abs(z))), "holm"), ncol = 2)
  list(b1 = b1, b2 = b2, chi2 = chi2, df = df, expected = expected, z = z, p = holm)
}

posteriors <- function(s, method, rows, from = TRUE) {
  fit <- getExportedValue("MASS", method)(s$x[from, ], s$y[from], prior = s$priors)
  predict(fit, rows)$posterior
}

validated_posteriors <- function(s, method) {
  if (is.null(s$subjects)) {
    return(getExportedValue("MASS", method)(s$x, s$y, prior = s$priors, CV = TRUE)$posterior)
  }
  found <- matrix(0, s$n, s$g)
  for (one in unique(s$subjects)) {
    out <- s$subjects == one
    found[out, ] <- posteriors(s, method, s$x[out, ], !out)
  }
  found
}

# The interval for the share of some rows that are right. For subjects, on Kish's effective number.
share_interval <- function(s, right, rows = TRUE) {
  n <- length(right[rows])
  rate <- mean(right[rows])
  if (!is.null(s$subjects)) {
    each <- tapply(right[rows], s$subjects[rows], mean)
    n <- min(n, max(length(each), rate * (1 - rate) / (var(each) / length(each))))
  }
  wilson(rate, n, s$alpha)
}

judged <- function(s, posterior, actual = s$y) {
  costs <- if (is.null(s$costs)) 1 - diag(s$g) else s$costs
  predicted <- factor(s$classes[apply(posterior %*% costs, 1, which.min)], s$classes)
  confusion <- unclass(table(factor(actual, s$classes), predicted))
  right <- predicted == actual
  recall <- diag(prop.table(confusion, 1))
  chance <- sum(rowSums(confusion) * colSums(confusion)) / length(actual)^2
  list(
    posterior = posterior, predicted = predicted, right = right, confusion = confusion,
    errors = sum(!right), accuracy = mean(right), error = mean(!right), recall = recall,
    precision = diag(prop.table(s$priors * prop.table(confusion, 1), 2)),
    row_precision = diag(prop.table(confusion, 2)), balanced = mean(recall),
    weighted_error = sum(s$priors * (1 - recall)), kappa = (mean(right) - chance) / (1 - chance),
    cost = if (!is.null(s$costs)) sum(s$priors * prop.table(confusion, 1) * costs)
  )
}

apparent <- function(s, method = s$method) judged(s, posteriors(s, method, s$x))
validated <- function(s, method = s$method) judged(s, validated_posteriors(s, method))
tested <- function(s) judged(s, posteriors(s, s$method, s$test[s$predictors]), s$test$kind)

# The area under each class's ROC curve is the Mann-Whitney statistic, as a share.
auc <- function(s, posterior) sapply(seq_len(s$g), function(k) {
  own <- s$y == s$classes[k]
  wilcox.test(posterior[own, k], posterior[!own, k], exact = FALSE)$statistic / sum(own) / sum(!own)
})

ld1_rule <- function(s) {
  gaps <- abs(outer(scores(s)[, 1], canonical(s)$centroids[, 1], "-"))
  unclass(table(s$y, factor(apply(gaps, 1, which.min), seq_len(s$g))))
}

outliers <- function(s) {
  d2 <- distances(s, s$x)
  own <- d2[cbind(seq_len(s$n), s$y)]
  size <- s$counts[s$y]
  beta <- size * own / ((size - 1) * (s$n - s$g))
  far <- beta > qbeta(0.999, s$p / 2, (s$n - s$g - s$p) / 2)
  found <- data.frame(row = which(s$used), class = s$y, d2 = own, nearest = apply(d2, 1, which.min))
  found[far, ][order(-own[far]), ]
}

# The blocks of results.json that R can compute.
blocks <- function(s) {
  confusions <- function(method) list(
    confusion = apparent(s, method)$confusion, loo_confusion = validated(s, method)$confusion
  )
  one_way <- alone(s)
  list(
    source = "R: stats and MASS, by reference.R",
    settings = list(
      target = s$target, predictors = paste(s$predictors, collapse = ","), priors = "proportional"
    ),
    data = list(
      rows_read = nrow(s$frame), rows_used = s$n, target = s$target, predictors = s$predictors,
      classes = s$classes, counts = s$counts
    ),
    descriptives = list(grand_mean = colMeans(s$x), means = s$means, sds = s$sds),
    sscp = mget(c("between", "within", "total"), s),
    manova = manova_tests(s),
    canonical = canonical(s),
    distances = list(squared = distances(s, s$means)),
    lda = c(list(priors = s$priors), classification_functions(s), confusions("lda")),
    anova = list(f = one_way$f, p = one_way$p, eta2 = 1 - one_way$wilks, f_to_remove = beside(s)$f),
    pca = components(s),
    box_m = box_m(s)[c("m", "chi2", "df", "p", "log_dets", "log_det_pooled")],
    qda = confusions("qda"),
    normality = list(
      shapiro_w = shapiro(s, "statistic"),
      mardia_skewness = mardia(s)$b1, mardia_kurtosis = mardia(s)$b2
    )
  )
}
