// A plugin for clang-tidy that keeps its checks out of system headers, where it reports nothing.
// Several checks walk the whole translation unit, which loads every declaration of the precompiled
// headers and takes most of the time of a file. clangd narrows the walk in the same way.

#include <memory>
#include <string>
#include <vector>

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Frontend/FrontendPluginRegistry.h>

namespace {

class ScopeNarrower : public clang::ASTConsumer {
public:
  void HandleTranslationUnit(clang::ASTContext &context) override {
    std::vector<clang::Decl *> own;
    // The precompiled headers are all system headers, so they need not be loaded.
    for (clang::Decl *declaration : context.getTranslationUnitDecl()->noload_decls())
      if (!context.getSourceManager().isInSystemHeader(declaration->getLocation()))
        own.push_back(declaration);
    context.setTraversalScope(own);
  }
};

class NarrowScope : public clang::PluginASTAction {
public:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance & /*compiler*/,
                                                        llvm::StringRef /*file*/) override {
    return std::make_unique<ScopeNarrower>();
  }
  bool ParseArgs(const clang::CompilerInstance & /*compiler*/,
                 const std::vector<std::string> & /*arguments*/) override {
    return true;
  }
  ActionType getActionType() override { return AddBeforeMainAction; }
};

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): a plugin has no other way in.
const clang::FrontendPluginRegistry::Add<NarrowScope> registration("tac-scope",
                                                                   "Skips system headers");

} // namespace
