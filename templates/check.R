# Recomputes the report's headline numbers with base R and MASS. Run it with: Rscript check.R
# check.csv, beside this script, holds the rows that the report fitted.
{% if data.transforms %}
# Its values are already transformed, as the names of the predictors say.
{% endif %}

script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
folder <- if (length(script)) dirname(gsub("~+~", " ", script, fixed = TRUE)) else "."
rows <- read.csv(file.path(folder, "check.csv"))

classes <- {{ data.classes | r }}
predictors <- {{ data.predictors | r }}
group <- factor(rows$class, seq_along(classes), classes)
x <- as.matrix(rows[-1])
colnames(x) <- predictors
n <- nrow(x)
g <- nlevels(group)

differing <- 0
check <- function(name, found, reported) {
  gap <- max(abs(as.numeric(found) - reported) / (abs(reported) + 1e-3 * max(abs(reported), 1e-6)))
  same <- length(found) == length(reported) && isTRUE(gap < 1e-5)
  differing <<- differing + !same
  cat(sprintf("%-7s %s:", if (same) "match" else "DIFFER", name), head(signif(found, 6), 9), "\n")
  if (!same) cat("        The report has:", head(signif(reported, 6), 9), "\n")
}

check("Rows in each class", table(group), {{ data.counts | r }})

# Nothing below depends on the units of the predictors.
x <- scale(x)
residuals <- x - (rowsum(x, group) / tabulate(group))[as.integer(group), , drop = FALSE]
within <- colSums(residuals^2)
check("F of each predictor", (colSums(x^2) - within) / (g - 1) / (within / (n - g)), {{ anova.f | r }})
{% if data.wide %}

# With more predictors than the rows can support, R has no multivariate test and no lda().
{% else %}

W <- crossprod(residuals)
B <- crossprod(x) - W
roots <- Re(eigen(solve(W, B))$values)[1:{{ canonical.eigenvalues | length }}]
check("Eigenvalues", roots, {{ canonical.eigenvalues | r }})
{% if data.p > 1 %}
tests <- manova(x ~ group)
{% for test in ["Wilks", "Pillai"] %}
check("{{ test }} statistic", summary(tests, test = "{{ test }}", tol = 0)$stats[1, 2], {{ manova[test | lower].value | r }})
{% endfor %}
{% endif %}
{% if box_m %}

log_det <- function(m) as.numeric(determinant(m)$modulus)
log_dets <- sapply(split(data.frame(x), group), function(part) log_det(cov(part)))
check("Box's M", (n - g) * log_det(W / (n - g)) - sum((tabulate(group) - 1) * log_dets), {{ box_m.m | r }})
{% endif %}

# The sign of a discriminant function is a convention.
weights <- MASS::lda(x, group, tol = 1e-9)$scaling[, 1] * sqrt(within / (n - g))
check("Standardized LD1, without signs", abs(weights), {{ canonical.standardized | map("first") | map("abs") | list | r }})

priors <- {{ lda.priors | r }}
costs <- {% if classification.costs %}matrix({{ classification.costs | r }}, g, byrow = TRUE){% else %}1 - diag(g){% endif %}

{% if decision and decision.threshold %}
# A threshold is the same as these costs.
threshold <- plogis({{ decision.threshold.log_odds | r }})
costs <- costs * ifelse(classes == {{ two_classes.positive | r }}, 1 - threshold, threshold)
{% endif %}
{% set chosen = decision and decision.threshold and decision.threshold.fold_range %}
confusion <- function(posterior) {
  predicted <- max.col(-posterior %*% costs, ties.method = "first")
  t(table(group, factor(predicted, seq_len(g))))
}
{% if shrinkage.intensity or classification.method == "rda" %}

# MASS cannot fit a shrunk or regularized rule, so it is written out.
pooling <- {{ (choice.pooling if choice else 1 if classification.method == "lda" else 0) | r }}
shrinkage <- {{ shrinkage.intensity | r }}
pooled <- W / (n - g)
scores <- sapply(seq_len(g), function(k) {
  part <- x[as.integer(group) == k, , drop = FALSE]
  blend <- (1 - pooling) * (if (nrow(part) > 1) cov(part) else pooled) + pooling * pooled
  S <- (1 - shrinkage) * blend + shrinkage * diag(diag(pooled), ncol(x))
  log(priors[k]) - (mahalanobis(x, colMeans(part), S) + as.numeric(determinant(S)$modulus)) / 2
})
found <- confusion(exp(scores - apply(scores, 1, max)))
check("Apparent recall of each class", diag(found) / colSums(found), {{ classification.apparent.recall | r }})
{% else %}
{% for rule, found in [("lda", lda), ("qda", qda)] if found and (rule == classification.method or not chosen) %}
{% set call = "MASS::%s(x, group, prior = priors" | format(rule) %}
check("{{ rule | upper }} confusion matrix, row by row", confusion(predict({{ call | safe }}), x)$posterior), {{ found.confusion | r }})
{% if found.loo_confusion and classification.scheme == "leave_one_out" and data.counts | min > 1 %}
check("{{ rule | upper }} under leave-one-out", confusion({{ call | safe }}, CV = TRUE)$posterior), {{ found.loo_confusion | r }})
{% endif %}
{% endfor %}
{% endif %}
{% endif %}

if (differing > 0) stop(differing, " of the checks differ from the report.", call. = FALSE)
cat("All the numbers match the report.\n")
