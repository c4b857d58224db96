#pragma once

#include "core/accuracy/compare_request.h"
#include "core/runs/model_request.h"
#include "core/runs/record.h"
#include "ui/runs/form_fields.h"

namespace npuwb::ui {

/// All that the page knows of one kind of run.
struct RunForm {
    std::string kind;
    /// One sentence, above the form.
    QString purpose;
    /// Shown until there is a run.
    QString promise;
    QString explanation;
    const char* icon;
    void (*addRows)(FormRows& rows, FormValues& values);
    /// Throws `Error`.
    RunPlan (*plan)(const FormValues& values);
    /// From a run's request.
    void (*fill)(FormValues& values, const Json& request);
    /// If set, a smaller run that only estimates. The form offers it beside Start.
    RunPlan (*planEstimate)(const FormValues& values) = nullptr;
};

RunForm sweepForm();
RunForm previewForm();
RunForm tuneForm();
RunForm captureForm();

// The parts that the forms share.
/// A choice between the rows of a model with its inputs, and `script`.
void addSubjectRows(FormRows& rows, FormValues& values, const FormRows& script);
/// The same with the rows of a recorded script.
void addModelRows(FormRows& rows, FormValues& values);
/// Both throw `Error`. The first reads the model's rows, whichever is chosen.
ModelRequest modelFileOf(const FormValues& values);
ModelRequest modelOf(const FormValues& values);
void fillModel(FormValues& values, const ModelRequest& model);
/// What was dropped; either may be empty.
void takeModelFiles(FormValues& values, const std::string& model, const std::vector<std::string>& inputs);

void addChipRow(FormRows& rows, const char* key);
void addTunedRow(FormRows& rows);
void addOptionRows(FormRows& rows);
void addFileRows(FormRows& rows);
/// Of both.
RunOptions optionsOf(const FormValues& values);
void fillOptions(FormValues& values, const RunOptions& options);

void addJudgingRows(FormRows& rows);
/// Throws `Error`.
RunJudging judgingOf(const FormValues& values);
void fillJudging(FormValues& values, RunJudging judging);

void addModeRows(FormRows& rows, FormValues& values, const QString& key, const std::vector<std::string>& offered,
                 const std::vector<std::string>& usual);
/// Throws `Error` if none is ticked.
std::vector<std::string> modesOf(const FormValues& values, const QString& key);
void fillModes(FormValues& values, const QString& key, const std::vector<std::string>& modes);

}  // namespace npuwb::ui
