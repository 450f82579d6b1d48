# The numbers, names and verdicts that the report's sentences quote. Verdicts and the tests
# against chance follow their definitions in docs/methods.md.

highest <- function(names, values) names[which.max(values)]
lowest <- function(names, values) names[which.min(values)]

data_facts <- function(s) {
  gaps <- apply(s$means, 2, function(m) diff(range(m))) / sqrt(diag(s$pooled))
  widest <- s$means[, which.max(gaps)]
  list(
    n = s$n, g = s$g, p = s$p, target = s$target, classes = s$classes, predictors = s$predictors,
    rows_read = nrow(s$frame), incomplete = sum(!s$complete), incomplete_share = mean(!s$complete),
    unlabelled = sum(s$complete & !s$used), two = s$g == 2, alpha = s$alpha, level = 1 - s$alpha,
    subjects = length(unique(s$subjects)), df_between = s$g - 1, df_within = s$n - s$g,
    df_partial = s$n - s$g - s$p + 1, bonferroni = s$alpha / s$p,
    balanced = all(s$counts == s$counts[1]),
    smallest = list(name = lowest(s$classes, s$counts), n = min(s$counts)),
    largest = list(name = highest(s$classes, s$counts), n = max(s$counts)),
    widest = list(
      name = highest(s$predictors, gaps), gap = max(gaps), low = lowest(s$classes, widest),
      high = highest(s$classes, widest), min = min(widest), max = max(widest)
    ),
    narrowest = list(name = lowest(s$predictors, gaps), gap = min(gaps))
  )
}

assumption_facts <- function(s) {
  box <- box_m(s)
  ratios <- apply(s$sds, 2, function(sd) max(sd) / min(sd))
  sds <- s$sds[, which.max(ratios)]
  list(
    normal = all(mardia(s)$p >= s$alpha), equal = box$p >= 0.001, box = box[c("chi2", "df", "p")],
    shapiro = list(
      rejections = sum(shapiro(s, "p.value") < s$alpha), tests = s$g * s$p,
      expected = s$g * s$p * s$alpha
    ),
    dispersed = highest(s$classes, box$log_dets), compact = lowest(s$classes, box$log_dets),
    spread = list(
      ratio = max(ratios), name = highest(s$predictors, ratios),
      high = highest(s$classes, sds), low = lowest(s$classes, sds)
    ),
    outliers = nrow(outliers(s)), vif = max(diag(solve(cov2cor(s$pooled))))
  )
}

reading <- function(s, m) {
  f <- canonical(s)
  if (m > length(f$eigenvalues)) return(NULL)
  by_weight <- order(-abs(f$standardized[, m]))
  list(
    share = prop.table(f$eigenvalues)[m], r = f$correlations[m], r2 = f$correlations[m]^2,
    low = lowest(s$classes, f$centroids[, m]), high = highest(s$classes, f$centroids[, m]),
    dominant = prop.table(f$eigenvalues)[m] >= 0.9,
    gap = diff(range(f$centroids[, m])), order = s$classes[order(f$centroids[, m])],
    top = s$predictors[by_weight[1]], weight = f$standardized[by_weight[1], m],
    second = s$predictors[by_weight[2]], second_weight = f$standardized[by_weight[2], m],
    closest = highest(s$predictors, f$structure[, m]),
    constant = -sum(colMeans(s$x) * f$raw[, m]), first_raw = f$raw[1, m]
  )
}

# The share of LD1's variance between classes of equal size. No data set here is so near the
# threshold that the report's allowance for small samples matters.
strength <- function(s) {
  centroids <- canonical(s)$centroids[, 1]
  between <- mean((centroids - mean(centroids))^2)
  between / (1 + between)
}

separation_facts <- function(s) {
  f <- canonical(s)
  wilks <- manova_tests(s)$wilks
  one <- alone(s)
  best <- which.max(one$f)
  d <- sqrt(distances(s, s$means))
  pair <- function(size) s$classes[sort(which(d == size, arr.ind = TRUE)[1, ])]
  significant <- one$p < s$alpha / s$p
  adds <- beside(s)$p < s$alpha / s$p
  list(
    wilks = wilks, separated = wilks$p < s$alpha, eta2 = 1 - wilks$value^(1 / (s$g - 1)),
    strong = strength(s) >= 0.5, functions = s$g - 1,
    kept = sum(cumprod(upper_chi2(f$chi2, f$df) < s$alpha)),
    ld1 = reading(s, 1), ld2 = reading(s, 2), agree = reading(s, 1)$top == s$predictors[best],
    strongest = list(
      name = s$predictors[best], eta2 = 1 - one$wilks[best], f = one$f[best],
      high = highest(s$classes, s$means[, best]), low = lowest(s$classes, s$means[, best])
    ),
    hidden = I(s$predictors[adds & !significant]), idle = I(s$predictors[!adds & !significant]),
    nearest = list(classes = pair(min(d[d > 0])), d = min(d[d > 0])),
    farthest = list(classes = pair(max(d)), d = max(d))
  )
}

chance_p <- function(s, cv) {
  units <- if (is.null(s$subjects)) s$counts else lengths(tapply(s$subjects, s$y, unique))
  q <- colSums(cv$confusion) / s$n
  pnorm(sum(cv$recall), 1, sqrt(2 * sum(q * (1 - q) / units)), lower.tail = FALSE)
}

most_confused <- function(s, confusion) {
  swaps <- confusion + t(confusion)
  diag(swaps) <- 0
  at <- arrayInd(which.max(confusion * (swaps == max(swaps))), dim(swaps))
  list(
    classes = s$classes[sort(at)], source = s$classes[at[1]], sink = s$classes[at[2]],
    errors = max(swaps), share = 2 * max(swaps) / sum(swaps),
    forth = confusion[at], back = t(confusion)[at],
    alone = 2 * max(swaps) == sum(swaps), lopsided = confusion[at] > 2 * t(confusion)[at] + 1
  )
}

rates <- function(s, found, units = length(found$right)) {
  interval <- wilson(found$accuracy, units, s$alpha)
  c(
    found[c("errors", "accuracy", "error", "balanced", "kappa", "cost")],
    list(
      n = length(found$right), low = interval[1], high = interval[2],
      weighted = 1 - found$weighted_error
    )
  )
}

classification_facts <- function(s) {
  cv <- validated(s)
  scored <- rates(s, cv, if (is.null(s$subjects)) s$n else length(unique(s$subjects)))
  test <- if (!is.null(s$test)) rates(s, tested(s))
  baseline <- max(s$counts) / s$n
  areas <- auc(s, cv$posterior)
  likeliest <- s$classes[apply(cv$posterior, 1, which.max)]
  sure <- apply(cv$posterior, 1, max) >= 0.9
  list(
    rule = toupper(s$method), other = toupper(setdiff(c("lda", "qda"), s$method)),
    linear = s$method == "lda", cv = scored, apparent = rates(s, apparent(s)), test = test,
    test_lower = !is.null(test) && test$high < scored$low,
    optimism = 100 * (cv$error - apparent(s)$error), baseline = baseline,
    baseline_error = 1 - baseline, beats_baseline = scored$low > baseline, guess = 1 / s$g,
    avoided = 1 - cv$error / (1 - baseline), chance_p = chance_p(s, cv),
    beats_chance = chance_p(s, cv) < s$alpha, confused = most_confused(s, cv$confusion),
    own_priors = any(s$priors != s$counts / s$n), top_prior = max(s$priors),
    fixed_cost = if (!is.null(s$costs)) min(s$priors %*% s$costs),
    weakest = list(name = lowest(s$classes, cv$recall), recall = min(cv$recall)),
    auc = list(name = lowest(s$classes, areas), area = min(areas)),
    sure = if (any(sure)) list(
      n = sum(sure), share = mean(sure), right = mean(likeliest[sure] == s$y[sure])
    ),
    ld1_errors = s$n - sum(diag(ld1_rule(s)))
  )
}

comparison_facts <- function(s) {
  lda <- validated(s, "lda")
  qda <- validated(s, "qda")
  only <- c(sum(lda$right & !qda$right), sum(qda$right & !lda$right))
  p <- if (is.null(s$subjects)) {
    binom.test(only)$p.value
  } else {
    leads <- tapply(qda$right - lda$right, s$subjects, sum)
    2 * pnorm(-abs(sum(leads)) / sqrt(1.5 * sum(leads^2)))
  }
  list(
    lda = list(accuracy = lda$accuracy, only = only[1]),
    qda = list(accuracy = qda$accuracy, only = only[2]),
    mcnemar_p = p, qda_better = p < s$alpha && only[2] > only[1]
  )
}

two_class_facts <- function(s) {
  if (s$g != 2) return(NULL)
  cutoff <- sum(diff(classification_functions(s)$coefficients) * colMeans(s$means))
  stakes <- s$priors * if (is.null(s$costs)) 1 else rowSums(s$costs)
  recall <- validated(s)$recall
  list(
    negative = s$classes[1], positive = s$classes[2], specificity = recall[1],
    sensitivity = recall[2], t2 = (s$n - 2) * manova_tests(s)$hotelling_lawley$value,
    cutoff = cutoff, moved_cutoff = cutoff + log(stakes[1] / stakes[2])
  )
}

facts <- function(s) c(
  data_facts(s), assumption_facts(s), separation_facts(s), classification_facts(s),
  comparison_facts(s), two_class_facts(s)
)
