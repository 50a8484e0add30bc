"""Settings for both `nbgrader` and `doublesix`; see docs/nbgrader.md in the doublesix repository."""

c = get_config()

c.CourseDirectory.course_id = "probability"

# Running the de Méré master leaves its data beside it, and files there would be handed to students.
c.CourseDirectory.ignore = [
    ".ipynb_checkpoints",
    "*.pyc",
    "__pycache__",
    "feedback",
    "rolls.csv",
    "rounds.csv",
    "report.txt",
]

# For `nbgrader autograde`: give slow simulations time.
c.Execute.timeout = 180

# For `nbgrader generate_feedback`: show no hidden test or mark scheme.
c.GenerateFeedback.preprocessors = [
    "nbgrader.preprocessors.GetGrades",
    "doublesix.grading.stock_feedback.ClearSecrets",
    "nbconvert.preprocessors.CSSHTMLHeaderPreprocessor",
]

# For `doublesix grade`: what one cell may use. docs/running.md lists the other limits.
c.DoubleSix.cell_seconds = 60
# c.DoubleSix.memory_mb = 2048

# Late work, under both graders. Set a due date with `doublesix deadline`.
# c.AssignLatePenalties.plugin_class = "doublesix.course.deadlines.PercentPerDay"
# c.PercentPerDay.percent = 10
# c.PercentPerDay.grace_minutes = 15
