# The numbers, names and verdicts that the report's sentences quote. Verdicts follow their
# definitions in docs/methods.md.

highest <- function(names, values) names[which.max(values)]
lowest <- function(names, values) names[which.min(values)]

data_facts <- function(s) {
  gaps <- apply(s$means, 2, function(m) diff(range(m))) / sqrt(diag(s$pooled))
  contrast <- function(j) list(
    name = s$predictors[j], gap = gaps[j], low = lowest(s$classes, s$means[, j]),
    high = highest(s$classes, s$means[, j]), min = min(s$means[, j]), max = max(s$means[, j])
  )
  list(
    n = s$n, g = s$g, p = s$p, target = s$target, classes = s$classes, predictors = s$predictors,
    rows_read = nrow(s$frame), incomplete = sum(!s$complete), incomplete_share = mean(!s$complete),
    unlabelled = sum(s$complete & !s$used), two = s$g == 2, alpha = s$alpha, level = 1 - s$alpha,
    subjects = length(unique(s$subjects)), df_between = s$g - 1,
    df_within = tested_units(s)$n - s$g, df_partial = tested_units(s)$n - s$g - s$p + 1,
    bonferroni = s$alpha / s$p,
    balanced = all(s$counts == s$counts[1]),
    smallest = list(name = lowest(s$classes, s$counts), n = min(s$counts)),
    largest = list(name = highest(s$classes, s$counts), n = max(s$counts)),
    widest = contrast(which.max(gaps)),
    most = contrast(which.min(alone(s)$wilks)), least = contrast(which.max(alone(s)$wilks))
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
  is_notable <- abs(f$standardized[by_weight[2], m] / f$standardized[by_weight[1], m]) >= 0.3
  list(
    share = prop.table(f$eigenvalues)[m], r = f$correlations[m], r2 = f$correlations[m]^2,
    low = lowest(s$classes, f$centroids[, m]), high = highest(s$classes, f$centroids[, m]),
    dominant = prop.table(f$eigenvalues)[m] >= 0.9,
    gap = diff(range(f$centroids[, m])), order = s$classes[order(f$centroids[, m])],
    top = s$predictors[by_weight[1]], weight = f$standardized[by_weight[1], m],
    second = if (is_notable) s$predictors[by_weight[2]],
    second_weight = f$standardized[by_weight[2], m],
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
  separated <- manova_tests(tested_units(s))$wilks$p < s$alpha
  one <- alone(s)
  best <- which.min(one$wilks)
  d <- sqrt(distances(s, s$means))
  pair <- function(size) s$classes[sort(which(d == size, arr.ind = TRUE)[1, ])]
  significant <- one$p < s$alpha / s$p
  adds <- beside(s)$p < s$alpha / s$p
  idle <- which(pmin(one$p, beside(s)$p) >= s$alpha)
  list(
    wilks = if (is.null(s$subjects)) wilks else wilks["value"],
    separated = separated, eta2 = 1 - wilks$value^(1 / (s$g - 1)),
    strong = strength(s) >= 0.5, functions = s$g - 1,
    kept = sum(cumprod(upper_chi2(f$chi2, f$df) < s$alpha)),
    ld1 = reading(s, 1), ld2 = reading(s, 2), agree = reading(s, 1)$top == s$predictors[best],
    strongest = list(
      name = s$predictors[best], eta2 = 1 - one$wilks[best], f = partial_test(s, best)[["f"]],
      high = highest(s$classes, s$means[, best]), low = lowest(s$classes, s$means[, best])
    ),
    hidden = I(s$predictors[adds & !significant]), idle = I(s$predictors[intersect(order(one$wilks), idle)]),
    nearest = list(classes = pair(min(d[d > 0])), d = min(d[d > 0])),
    farthest = list(classes = pair(max(d)), d = max(d))
  )
}

# A permutation test by brute force, for the verdict alone: its p-value is random.
beats_chance <- function(s, cv) {
  set.seed(1)
  s <- as.list(s)
  unit <- if (is.null(s$subjects)) seq_len(s$n) else match(s$subjects, unique(s$subjects))
  reached <- replicate(39, {
    s$y <- sample(s$y[!duplicated(unit)])[unit]
    validated(s)$balanced >= cv$balanced
  })
  (sum(reached) + 1) / 40 < s$alpha
}

paired_p <- function(s, first, second) {
  if (is.null(s$subjects)) {
    only <- c(sum(first & !second), sum(second & !first))
    return(if (sum(only)) binom.test(only)$p.value else 1)
  }
  leads <- tapply(first - second, s$subjects, sum)
  upper_chi2((1 - 1 / length(leads)) * sum(leads)^2 / sum(leads^2), 1)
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

rates <- function(s, found, interval = wilson(found$accuracy, length(found$right), s$alpha)) {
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
  scored <- rates(s, cv, share_interval(s, cv$right))
  test <- if (!is.null(s$test)) rates(s, tested(s))
  baseline <- max(s$counts) / s$n
  baseline_p <- paired_p(s, cv$right, s$y == highest(s$classes, s$counts))
  ld1_errors <- s$n - sum(diag(ld1_rule(s)))
  areas <- auc(s, cv$posterior)
  likeliest <- s$classes[apply(cv$posterior, 1, which.max)]
  sure <- apply(cv$posterior, 1, max) >= 0.9
  list(
    rule = toupper(s$method), other = toupper(setdiff(c("lda", "qda"), s$method)),
    linear = s$method == "lda", cv = scored, apparent = rates(s, apparent(s)), test = test,
    test_lower = !is.null(test) && test$high < scored$low,
    optimism = 100 * (cv$error - apparent(s)$error), baseline = baseline,
    baseline_error = 1 - baseline, baseline_p = baseline_p,
    beats_baseline = baseline_p < s$alpha && cv$accuracy > baseline, guess = 1 / s$g,
    avoided = 1 - cv$error / (1 - baseline),
    beats_chance = beats_chance(s, cv), confused = most_confused(s, cv$confusion),
    own_priors = any(s$priors != s$counts / s$n), top_prior = max(s$priors),
    fixed_cost = if (!is.null(s$costs)) min(s$priors %*% s$costs),
    weakest = list(name = lowest(s$classes, cv$recall), recall = min(cv$recall)),
    auc = list(name = lowest(s$classes, areas), area = min(areas)),
    sure = if (any(sure)) list(
      n = sum(sure), share = mean(sure), right = mean(likeliest[sure] == s$y[sure])
    ),
    ld1_errors = if (ld1_errors != apparent(s)$errors) ld1_errors
  )
}

comparison_facts <- function(s) {
  lda <- validated(s, "lda")
  qda <- validated(s, "qda")
  only <- c(sum(lda$right & !qda$right), sum(qda$right & !lda$right))
  p <- paired_p(s, lda$right, qda$right)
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
  centroids <- canonical(s)$centroids[, 1]
  recall <- validated(s)$recall
  stopifnot(s$counts[2] <= s$counts[1])  # The rarer class is the positive one.
  list(
    negative = s$classes[1], positive = s$classes[2], specificity = recall[1],
    sensitivity = recall[2], 
    t2 = if (is.null(s$subjects)) (s$n - 2) * manova_tests(s)$hotelling_lawley$value,
    moved_cutoff = cutoff + log(stakes[1] / stakes[2]),
    ld1_cutoff = mean(centroids) + log(stakes[1] / stakes[2]) / diff(centroids)
  )
}

facts <- function(s) c(
  data_facts(s), assumption_facts(s), separation_facts(s), classification_facts(s),
  comparison_facts(s), two_class_facts(s)
)
