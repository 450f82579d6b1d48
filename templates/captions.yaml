# The stock caption of each table and figure. Each is Jinja and Markdown, like a section.
tables:
  classes: Rows and prior probabilities by class.
  descriptives: Mean and standard deviation (SD) of each predictor, by class.
  shapiro: Shapiro–Wilk tests by predictor and class. *W* is near 1 for normal data; *p* is not adjusted.
  mardia: Mardia’s tests by class, with *p* Holm-adjusted over the whole table.
  box_m: Box’s M test of equal covariance matrices.
  log_determinants: Log determinants of the covariance matrices. Equal matrices have equal values.
  collinearity: Collinearity within classes. Tolerance is the share of a predictor’s variance that the others cannot explain, and VIF is its reciprocal.
  means: The grand mean, and each class’s departure from it.
  between: The SSCP matrix between classes, **B**.
  within: The SSCP matrix within classes, **W**.
  total: The total SSCP matrix, **T**.
  sscp: Trace, rank and determinant of the SSCP matrices.
  manova: The four multivariate tests of equal class means.
  eigenvalues: Eigenvalues of **W**<sup>−1</sup>**B**, and each function’s share of their sum.
  sequential_tests: Bartlett’s tests that the listed functions carry no separation.
  distances: >-
    Mahalanobis distances between class means, tested {% if audit.subject %}by subject{% else %}by *F*({{ distances.df1 }}, {{ distances.df2 }}){% endif %} with Bonferroni adjustment for the number of pairs.
    {{ "The closest pairs and the farthest are shown." if tables.distances.shown_rows | length < distances.pairs else "" }}
  stepwise: The steps of the selection.
  stepwise_left_out: The predictors that stayed out, with the *F* that each would have on entering.
  standardized_coefficients: Standardized and structure coefficients of the discriminant functions.{% if canonical.bootstrap %} From and To bound the bootstrap interval of the weight, and Leads is how often it is the largest.{% endif %}
  raw_coefficients: Raw coefficients and constants of the discriminant functions.
  centroids: Each class’s mean score on the discriminant functions{{ "" if data.wide else ", and the spread of its scores" }}.
  classification_functions: Linear classification functions, one column per class.
  costs: The cost of each decision.
  confusion: Confusion matrix of {{ classification.method | upper }} on the rows used to fit{% if tables.confusion.shown_rows | length < data.g %}, for the most confused classes{% endif %}.
  validated_confusion: Cross-validated confusion matrix of {{ classification.method | upper }}{% if tables.validated_confusion.shown_rows | length < data.g %}, for the most confused classes{% endif %}.
  performance: Overall performance of {{ classification.method | upper }}.
  class_performance: Performance of {{ classification.method | upper }} by class. From and To bound the nominal interval of the recall.
  fisher: Fisher’s vector, the inverse of the rule’s covariance matrix times the difference between the two class means. A row goes to {{ two_classes.positive | cls }} if its weighted sum exceeds {{ two_classes.rule_cutoff | fixed(3) }}.
  comparison: The two rules compared.
  choice: The best linear and quadratic rules of the search, and the chosen one.
  alternatives: Other rules against the report’s own, in cross-validation.
  yardsticks: Two yardsticks against the report’s rule, in cross-validation.
  other_confusion: Cross-validated confusion matrix of {{ "QDA" if classification.method == "lda" else "LDA" }}, the check{% if tables.other_confusion.shown_rows | length < data.g %}, for the most confused classes{% endif %}.
  auc: Cross-validated posteriors, and the area under each class’s ROC curve against all other classes.
  decision: Cross-validated measures of the rule’s calls. From and To bound the nominal interval; for the predictive values it takes the priors as known.
  thresholds: Cross-validated results of calling a row {{ two_classes.positive | cls }} from each posterior, under the priors{% if data.rows_sampled < data.rows_used %}, in a sample of {{ data.rows_sampled | plural("row") }}{% endif %}.
  ld1_rule: Confusion matrix of the LD1 cut-off rule on the rows used to fit{% if tables.ld1_rule.shown_rows | length < data.g %}, for the most confused classes{% endif %}.
  test_confusion: Confusion matrix on the test rows{% if tables.test_confusion.shown_rows | length < data.g %}, for the most confused classes{% endif %}.
  test_allocation: The classes that the test rows were given.
  anova: One-way analyses of variance{% if not anova.factors %}, each with *F*({{ anova.df1 }}, {{ anova.df2 }}){% endif %}. {% if audit.subject %}*F* and *p* allow for subjects, and the other columns describe the rows. {% endif %}Λ is Wilks’ statistic. The *p*-values are not adjusted; Sig. is judged at the Bonferroni level{% if anova.q %}, and *q* is the least false discovery rate that admits the predictor{% endif %}.
  f_to_remove: What each predictor adds to all the others{% if not anova.factors %}, tested by *F*({{ anova.df1 }}, {{ anova.df2_to_remove }}){% endif %}. The *p*-values are not adjusted.
  pairwise: >-
    Differences between class means, and *d*, the difference in pooled standard deviations.
    {{ "Intervals and *p*-values are Bonferroni-adjusted within each predictor." | safe if data.g > 2 else "" }}
    {{ "The largest are shown." if tables.pairwise.shown_rows | length < pairwise.contrasts else "" }}
  standardized_means: Class means and standard deviations of the standardized predictors.
  separations: Variance within and between classes, and their ratio.
  correlations: The strongest correlations over all rows, with unadjusted tests and intervals that take the rows as independent, and each pair’s covariance within and between classes.
  pca: The principal components of the standardized predictors.
  loadings: Loadings of the principal components. Each column has unit length.
  total_covariance: Covariances over all rows.
  total_correlation: Correlations over all rows.
  pooled_covariance: Pooled covariances within classes.
  pooled_correlation: Pooled correlations within classes.
  between_covariance: Covariances between classes, **B**/(*g* − 1).
  canonical_correlation: The canonical correlation matrix of the predictors with the classes, **T**<sup>−1</sup>**B** of the standardized predictors. Its eigenvalues are the squared canonical correlations.
  class_covariance: Covariances within each class.
  class_correlation: Correlations within each class.
  misclassified: >-
    Rows misclassified in cross-validation{% if cases.misclassified | length < classification.validated.errors %}, the first {{ cases.misclassified | length | count }} of {{ classification.validated.errors | count }}{% endif %}.
  gross: >-
    Gross outliers, the farthest first. The typical value is the class’s median or, for a value judged by its row, what the row’s other values suggest.
  outliers: >-
    Outliers, by squared Mahalanobis distance under the pooled covariance matrix{% if cases.outliers | length < diagnostics.outliers.count %}, the farthest {{ cases.outliers | length | count }} of {{ diagnostics.outliers.count | count }}{% endif %}.
  unlabelled: >-
    The classes given to unlabelled rows{% if cases.unlabelled | length < data.rows_unlabelled %}, for the first {{ cases.unlabelled | length | count }} of them{% endif %}.

figures:
  scores:
    caption: >-
      {% if canonical.count > 1 %}The rows on the first two discriminant functions, with each function’s share of the separation.
      Large markers are class centroids, and each ellipse would hold 90% of a normal class.
      {% else %}The rows on the discriminant function, by class, with the centroids{% if data.g > 2 %} and a cut-off midway between neighbours, which ignores the priors{% elif figures.scores.arguments[2] %} and the cut-off of the linear rule{% endif %}.{% endif %}
    alt: Discriminant scores by class. Along LD1 the classes lie in the order {{ separation.order | cls }}.
  qq:
    caption: >-
      Q–Q plots of {% if data.indicators %}the least normal of the predictors with more than two values{% elif figures.qq.predictors < data.p %}the {{ figures.qq.predictors | words }} least normal predictors{% else %}each predictor{% endif %}, standardized within each class{{ ", and of the squared Mahalanobis distances against χ², allowing for class size" if figures.qq.arguments[1] | length > figures.qq.predictors else "" }}.
      Normal data follows the line.
    alt: Quantile plots of each class against the normal distribution.
  covariances:
    caption: >-
      The covariance matrix of {% if figures.covariances.classes < data.g %}the {{ figures.covariances.classes | words }} largest classes{% else %}each class{% endif %}, in pooled standard deviations{% if figures.covariances.predictors < data.p %}, for the {{ figures.covariances.predictors | words }} most telling predictors{% endif %}.
      Under equal covariances the panels look alike, with 1 on the diagonal.
    alt: Heatmaps of the classes’ covariance matrices on one scale.
  sscp:
    caption: >-
      **B**, **W** and **T**{% if figures.sscp.predictors < data.p %} for the {{ figures.sscp.predictors | words }} most telling predictors{% endif %}, scaled so that the diagonal of **T** is 1.
      The diagonal of **B** is then the share of each predictor’s variation that lies between classes.
    alt: Heatmaps of the between, within and total SSCP matrices on one scale.
  coefficients:
    caption: >-
      Standardized and structure coefficients of {{ "the first two functions" if canonical.count > 2 else "each function" if canonical.count == 2 else "LD1" }}{% if spectrum and spectrum.in_rule %}, against the numbers that head the columns{% elif figures.coefficients.predictors < data.p %}, for the {{ figures.coefficients.predictors }} predictors of most weight{% endif %}.
    alt: The predictors’ coefficients. {{ canonical.readings[0].leaders[0] | var }} has the largest weight on LD1.
  histograms:
    caption: >-
      Scores of {% if figures.histograms.classes < data.g %}the {{ figures.histograms.classes | words }} largest classes{% else %}each class{% endif %} on {{ "LD1 and LD2" if canonical.count > 1 else "LD1" }}, with the centroids marked.
      Each histogram is scaled to its own peak. Classes that overlap here are hard to tell apart on that function.
    alt: Histograms of the discriminant scores, stacked by class.
  biplot:
    caption: >-
      The scores, with the predictors’ structure coefficients as arrows{% if figures.biplot.predictors < data.p %} (the {{ figures.biplot.predictors | words }} longest){% endif %}.
      A predictor rises in the direction of its arrow, and a longer arrow means a closer tie to this plane; the circle gives the scale.
    alt: The discriminant scores with an arrow for each predictor.
  territories:
    caption: >-
      Territorial map: the class that a linear rule on LD1 and LD2 gives to each point, under the report’s {{ "priors and costs" if classification.costs else "priors" }}.
      {{ "The report’s own rule uses more than this map can show." if canonical.count > 2 or classification.method != "lda" or (shrinkage.intensity and not data.wide) else "A row outside its own class’s territory is misclassified." }}
    alt: The plane of LD1 and LD2 divided into one region per class.
  boxes:
    caption: >-
      {% if 0 < data.indicators | length < data.p %}The most telling of the predictors with more than two values,{% elif figures.boxes.predictors < data.p %}The {{ figures.boxes.predictors | words }} most telling predictors{% else %}Each predictor{% endif %} by class{% if figures.boxes.classes < data.g %}, for the {{ figures.boxes.classes }} largest classes{% endif %}.
      A box spans the middle half of the rows, its line is the median, and its marker the mean.
    alt: Box plots of the predictors by class.
  pairs:
    caption: >-
      {% if 0 < data.indicators | length < data.p - 1 %}The most telling of the predictors with more than two values,{% elif figures.pairs.predictors < data.p %}The {{ figures.pairs.predictors | words }} most telling predictors{% else %}The predictors{% endif %} against each other. Each ellipse would hold 90% of a normal class.
    alt: Scatter plots of pairs of predictors, with an ellipse for each class.
  confusion:
    caption: Cross-validated classifications, shaded by their share of the actual class. Correct ones lie on the diagonal.
    alt: Heatmap of the confusion matrix, with {{ classification.validated.accuracy | pct }} of the rows on its diagonal.
  allocation:
    caption: Where the rows of {% if figures.allocation.classes < data.g %}the {{ figures.allocation.classes }} largest classes{% else %}each class{% endif %} went in cross-validation.
    alt: One bar per actual class, divided by predicted class.
  posteriors:
    caption: >-
      {% if data.g <= 4 %}Cross-validated posterior probabilities, with a panel for each actual class. A good rule puts that class’s box near 1 and the others near 0.
      {% else %}The cross-validated posterior that rows get for their actual class{% if figures.posteriors.classes < data.g %}, in the {{ figures.posteriors.classes }} largest classes{% endif %}. A good rule puts every box near 1.{% endif %}
    alt: Box plots of posterior probabilities by actual class.
  fit:
    caption: Each row’s cross-validated posterior for its actual class, against its LD1 score. Misclassified rows are set off.
    alt: Scatter plot of the posterior of the actual class against LD1.
  roc:
    caption: >-
      {% if data.g == 2 %}The cross-validated ROC curve for finding {{ two_classes.positive | cls }}.
      {% else %}Cross-validated ROC curves of {% if figures.roc.classes < data.g %}the {{ figures.roc.classes | words }} largest classes{% else %}each class{% endif %} against all others.{% endif %}
      Guessing follows the diagonal.
    alt: ROC curves. The lowest area under a curve is {{ posteriors.auc | min | fixed(3) }}.
  calibration:
    caption: Calibration. Rows are grouped by their cross-validated posterior for {{ two_classes.positive | cls }} and weighted to match the priors. The bars are intervals for each group’s share.
    alt: The share of positive rows against the mean posterior, with the diagonal on which they agree.
  effects:
    caption: The share of variance between classes, η², {% if spectrum and spectrum.in_rule %}against the numbers that head the columns{% else %}for {% if figures.effects.predictors < data.terms | length %}the {{ figures.effects.predictors }} most telling predictors{% else %}each predictor{% endif %}, with Cohen’s benchmarks{% endif %}.
    alt: Effect sizes. The strongest effect is that of {{ anova.strongest | var }}.
  spectrum:
    caption: The class means against the numbers that head the columns, and below, their differences from the overall mean{% if figures.spectrum.classes < data.g %}, for the {{ figures.spectrum.classes }} largest classes{% endif %}.
    alt: A curve of means for each class.
  standardized_means:
    caption: Class means in standard deviations from the grand mean{% if figures.standardized_means.predictors < data.p %}, for the {{ figures.standardized_means.predictors }} most telling predictors{% endif %}{% if figures.standardized_means.classes < data.g %}, in the {{ figures.standardized_means.classes }} largest classes{% endif %}.
    alt: Heatmap of the standardized class means.
  profile:
    caption: Profile plot of {% if figures.profile.predictors < data.p %}the {{ figures.profile.predictors | words }} most telling predictors{% else %}each predictor{% endif %}, standardized, with the rows grouped by class. A step between classes is a difference in means.
    alt: Each predictor’s values, row by row.
  scatter_matrix:
    caption: Scatter matrix of {% if figures.scatter_matrix.predictors < data.p %}the {{ figures.scatter_matrix.predictors | words }} most telling predictors{% else %}the predictors{% endif %}, by class.
    alt: A grid of scatter plots, one for each pair of predictors.
  scree:
    caption: Scree plot of the variance of {% set drawn = figures.scree.arguments[0] | length %}{% if drawn < pca.sdev | length %}the first {{ drawn }} components{% else %}each component{% endif %}. A component below the line holds less than one predictor does.
    alt: The components’ variances in falling order.
  pca_scores:
    caption: The rows on the first two principal components, with each component’s share of the total variance.
    alt: Scatter plot of the first two principal components, by class.
