# Writes every .json file of this folder, and the simulated data in data/, with base R and MASS.
#
#   Rscript tests/expected/reference.R [FOLDER]
#
# The four bundled data sets give blocks of results.json. The files in pages/ give what a report
# on them should show: `tables` by column heading, `facts` for sentences, and `figures`.

here <- dirname(normalizePath(sub("--file=", "", grep("^--file=", commandArgs(), value = TRUE))))
out <- c(commandArgs(trailingOnly = TRUE), here)[1]
for (part in list.files(file.path(here, "R"), full.names = TRUE)) source(part, encoding = "UTF-8")
for (folder in c("data", "pages")) dir.create(file.path(out, folder), FALSE, recursive = TRUE)

bundled <- function(name) read.csv(file.path(here, "..", "..", "datasets", paste0(name, ".csv")))
save_as <- function(name, value) write_json(value, file.path(out, paste0(name, ".json")))

measures <- c("bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g")
save_as("iris", blocks(study(bundled("iris"), "Species", names(iris)[1:4])))
save_as("wine", blocks(study(bundled("wine"), "V1", paste0("V", 2:14))))
save_as("penguins", blocks(study(bundled("penguins"), "species", measures)))
storms <- bundled("solar_storm")
save_as("solar_storm", blocks(study(storms, "power_grid_disruption", names(storms)[4:8])))

made <- simulated()
for (name in names(made)) {
  path <- file.path(out, "data", paste0(name, ".csv"))
  write.csv(made[[name]], path, row.names = FALSE, quote = FALSE, na = "")
}

save_as("pages/iris", page(study(bundled("iris"), "Species", names(iris)[1:4])))
save_as("pages/trees", page(study(made$trees, test = made$trees_test)))
save_as("pages/quadratic", page(
  study(made$trees, method = "qda", priors = rep(1 / 3, 3), alpha = 0.1, test = made$trees_moved)
))
save_as("pages/patients", page(study(
  made$patients,
  priors = c(0.65, 0.35), costs = as.matrix(made$costs[-1]), test = made$patients_test
)))
save_as("pages/noise", page(study(made$noise)))
save_as("pages/subjects", page(study(made$visits, subject = "person")))
save_as("pages/stepwise", stepwise_page(study(made$trees)))
save_as("pages/changes", changes_page(made$batch_before, made$batch_added))
