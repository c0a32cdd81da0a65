#include "client/report/optimization.h"

#include "client/report/colors.h"
#include "client/report/plan_totals.h"
#include "support/status.h"
#include "support/text.h"

#include <llvm/ADT/STLExtras.h>

namespace tac::report {
namespace {

using Prediction = v1::Optimization::Prediction;
using Delegate = v1::Optimization::Delegate;

bool isFaulty(const Delegate &delegate) {
  return delegate.fails_to_load() || delegate.wrong_ops() > 0;
}

std::string describe(const Delegate &delegate, const Prediction &model) {
  if (delegate.fails_to_load())
    return "fails to load";
  return text("{0}, {1} of {2} ops{3}", milliseconds(delegate.predicted_us()),
              delegate.offloaded_ops(), model.ops(),
              delegate.wrong_ops() > 0 ? text(", {0} wrong", delegate.wrong_ops()) : "");
}

std::string verdictOn(const v1::Optimization &optimization) {
  if (optimization.changes().empty())
    return "The optimizer found no change that is predicted to help.";
  const Prediction &before = optimization.before();
  const double gain =
      before.stock_us() > 0 ? 1 - (optimization.after().stock_us() / before.stock_us()) : 0;
  const std::string change =
      std::abs(gain) <= negligibleGain
          ? "as long as"
          : text("{0} {1} time than", percentage(std::abs(gain)), gain > 0 ? "less" : "more");
  const bool wasWrong = llvm::any_of(before.delegates(), [&](const Delegate &delegate) {
    return delegate.device() == before.stock_device() && isFaulty(delegate);
  });
  return text("At its best stock setting, the optimized model is predicted to take {0} the "
              "original at its own{1}.",
              change, wasWrong ? ", which gives wrong values" : "");
}

void printPredictions(const v1::Optimization &optimization, llvm::raw_ostream &out) {
  const auto row = [](const std::string &name, const std::string &before,
                      const std::string &after) {
    return text("{0,-24} {1,-38} {2}", printable(name), printable(before), printable(after));
  };
  const Prediction &before = optimization.before();
  const Prediction &after = optimization.after();
  const auto plan = [](const Prediction &model) {
    return text("{0}, {1} of {2} ops", milliseconds(model.predicted_us()), model.offloaded_ops(),
                model.ops());
  };
  const auto stock = [](const Prediction &model) {
    return text("{0} ({1})", milliseconds(model.stock_us()), model.stock_device());
  };
  out << strong(row("predicted on " + optimization.profile(), "before", "after")) << '\n'
      << row("  stock", stock(before), stock(after)) << '\n';
  for (const auto [old, now] : llvm::zip(before.delegates(), after.delegates()))
    if (old.offloaded_ops() + now.offloaded_ops() > 0 || isFaulty(old) || isFaulty(now))
      out << row(text("  {0} delegate", old.device()), describe(old, before), describe(now, after))
          << '\n';
  out << row("  best plan", plan(before), plan(after)) << '\n';
}

void printLeftovers(const v1::Optimization &optimization, llvm::raw_ostream &out) {
  constexpr size_t mostRows = 10;
  for (const Delegate &delegate : optimization.after().delegates()) {
    const auto own = llvm::filter_to_vector(
        llvm::make_pointer_range(optimization.leftovers()),
        [&](const auto *leftover) { return leftover->device() == delegate.device(); });
    // A device that takes nothing needs another model, not another form of these ops.
    if (own.empty() || (delegate.offloaded_ops() == 0 && !delegate.fails_to_load()))
      continue;
    out << '\n'
        << strong(text("still not on the {0}", printable(delegate.device())))
        << ", for a new export to change\n";
    for (const v1::Optimization::Leftover *leftover : llvm::ArrayRef(own).take_front(mostRows))
      out << text("  {0,5} {1}: {2}\n", leftover->count(), printable(leftover->type()),
                  printable(leftover->reason()));
    if (own.size() > mostRows)
      out << text("  ... and {0}; --json lists them all\n",
                  counted(own.size() - mostRows, "more type"));
  }
}

} // namespace

void printChanges(const v1::Optimization &optimization, llvm::raw_ostream &out) {
  out << strong("the optimizer's changes") << (optimization.changes().empty() ? ": none\n" : "\n");
  for (const v1::Optimization::Change &change : optimization.changes())
    out << text("  {0,5} {1}{2}\n", change.count(), printable(change.name()),
                change.device().empty() ? "" : ", for the " + printable(change.device()));
  for (const std::string &note : optimization.notes())
    out << "note: " << printable(note) << '\n';
}

void printOptimization(const v1::Optimization &optimization, llvm::raw_ostream &out) {
  out << strong(verdictOn(optimization)) << "\n\n";
  if (!optimization.changes().empty() || !optimization.notes().empty()) {
    printChanges(optimization, out);
    out << '\n';
  }
  printPredictions(optimization, out);
  printLeftovers(optimization, out);
}

void printPreview(const v1::Optimization &preview, const v1::Plan &plan, llvm::raw_ostream &out) {
  if (!preview.has_after())
    return;
  // The preview knows nothing of constraints, and they may be why the plan is slower.
  const double now =
      std::min(baselineUs(plan, "best").value_or(HUGE_VAL), preview.before().predicted_us());
  const double gain = now > 0 ? 1 - (preview.after().predicted_us() / now) : 0;
  if (gain > negligibleGain)
    out << good(text("With --optimize, the best plan is predicted to take {0} less time: {1}.",
                     percentage(gain), milliseconds(preview.after().predicted_us())))
        << '\n';
  for (const auto [old, repaired] :
       llvm::zip(preview.before().delegates(), preview.after().delegates()))
    if (isFaulty(old) && !isFaulty(repaired))
      out << text("With --optimize, the stock {0} delegate {1}.\n", printable(old.device()),
                  old.fails_to_load() ? "loads the model"
                                      : "gives no value that is known to be wrong");
}

} // namespace tac::report
