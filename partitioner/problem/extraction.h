#pragma once

#include "partitioner/problem/sites.h"
#include "partitioner/problem/target.h"
#include "partitioner/search/problem.h"

namespace tac {

class FormFinder;

/// Prices a model on `targets`, the host first. Graph i stands for `sites[i]`, and its op j for
/// that site's op j. With `forms`, a device that refuses an op may have a price for another form.
search::Problem extractProblem(const ModelFacts &facts, llvm::ArrayRef<Site> sites,
                               llvm::ArrayRef<Target> targets, FormFinder *forms = nullptr);

} // namespace tac
