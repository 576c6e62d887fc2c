#include "SharedLibrary.h"

#include "kdsl/Runtime/Support/Error.h"

#include <dlfcn.h>
#include <filesystem>
#include <link.h>

using namespace kdsl;
using namespace kdsl::rt;

SharedLibrary::SharedLibrary(std::span<const std::string> names) {
  std::string reasons;
  for (const std::string &name : names) {
    handle = dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL);
    if (handle) {
      fileName = name;
      return;
    }
    reasons += (reasons.empty() ? "" : "; ") + std::string(dlerror());
  }
  throw Error(Error::Kind::NoDevice, reasons);
}

std::string SharedLibrary::findLoaded(std::string_view prefix) {
  struct Search {
    std::string_view prefix, found = {};
  } search{prefix};
  dl_iterate_phdr(
      [](dl_phdr_info *library, size_t, void *data) {
        auto &[wanted, found] = *static_cast<Search *>(data);
        std::string_view path = library->dlpi_name;
        if (path.substr(path.rfind('/') + 1).starts_with(wanted))
          found = path;
        return int(!found.empty());
      },
      &search);
  return std::string(search.found);
}

std::string SharedLibrary::path() const {
  link_map *library = nullptr;
  if (dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void *>(&library)) != 0)
    return fileName;
  std::error_code gone;
  std::string resolved = std::filesystem::canonical(library->l_name, gone);
  return gone ? library->l_name : resolved;
}

bool SharedLibrary::has(const char *symbol) const {
  return dlsym(handle, symbol);
}

void *SharedLibrary::find(const char *symbol) const {
  void *address = dlsym(handle, symbol);
  if (!address)
    throw Error(Error::Kind::NoDevice, fileName + " lacks " + symbol);
  return address;
}
