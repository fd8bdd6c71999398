#include "catalog/components.hpp"
#include "lock/coverage.hpp"
#include "lock/lock_file.hpp"
#include "support.hpp"

namespace provision {
namespace {

Request request_for(const char* cuda, const char* components = "",
                    const char* platform = "linux-x86_64") {
  return make_request(cuda, {components}, platform);
}

// What a source with one archive for each component would answer.
LockEntry entry_for(const Request& request, const Version& cuda) {
  const Platform& platform = Platform::named(request.platform);
  Strings names = with_dependencies(request.component_names(), cuda, platform);
  append(names, optional_components(names, request.wants_all(), cuda, platform));
  Pin pin{cuda, {}, with_dependencies(names, cuda, platform)};
  for (const std::string& name : pin.components) {
    const std::string base = without_static(name);
    const std::string file = join({base, cuda.str(), platform.name}, "-");
    if (is_product(name)) pin.products[base] = v("2.27.5");
    add_archive(pin.archives,
                {.origin = RedistArchive{"a/" + file},
                 .name = base,
                 .version = pin.version_of(base).str(),
                 .product = is_product(name) ? base : "cuda",
                 .release = pin.version_of(base).str(),
                 .file = file,
                 .sha256 = sha256_of(file),
                 .size = uint64_t{5} << 30},
                name);
  }
  return {request, pin};
}

Strings some_components(Chance& chance) {
  const Strings all{"cublas", "cublas_static", "cufft",    "cusolver",
                    "curand", "nccl=2.27",     "cuobjdump"};
  Strings chosen;
  for (const std::string& name : all) {
    if (chance.below(3) == 0) chosen.push_back(name);
  }
  return chosen;
}

std::vector<LockEntry> some_entries(Chance& chance) {
  Lock distinct;
  for (size_t i = 1 + chance.below(4); i > 0; --i) {
    const Version cuda({12 + chance.number(2), chance.number(2), 0});
    LockEntry entry = entry_for(make_request(cuda.first(2).str(), some_components(chance),
                                             chance.below(2) == 0 ? "linux-sbsa" : "linux-x86_64"),
                                cuda);
    if (const auto tools = tools_request(entry, Platform::named("linux-x86_64")))
      entry.pin.tools[tools->platform] = entry_for(*tools, cuda).pin.archives;
    distinct.put(entry);
  }
  return distinct.entries();
}

std::string text_of_lock(const std::vector<LockEntry>& entries) {
  Lock lock;
  for (const LockEntry& entry : entries) lock.put(entry);
  return lock.text();
}

TEST(Lock, ReadsBackWhatItWroteWhateverTheOrder) {
  Chance chance(7);
  for (int i = 0; i < 100; ++i) {
    std::vector<LockEntry> entries = some_entries(chance);
    const std::string text = text_of_lock(entries);
    const Lock read = Lock::parse(text, "lock");
    EXPECT_EQ(read.text(), text);
    for (const LockEntry& entry : entries) {
      EXPECT_EQ(to_json(*read.find(entry.request)), to_json(entry));
      for (const Archive& archive : entry.pin.all_archives())
        EXPECT_EQ(text.find(archive.sha256), text.rfind(archive.sha256));
    }
    std::reverse(entries.begin(), entries.end());
    EXPECT_EQ(text_of_lock(entries), text);
  }
}

TEST(Lock, DamageGivesOurOwnError) {
  Chance chance(8);
  int refused = 0;
  for (int i = 0; i < 300; ++i) {
    const std::string error = error_of(
        [&] { Lock::parse(chance.mutated(text_of_lock(some_entries(chance))), "the lock"); });
    EXPECT_TRUE(error.empty() || error.starts_with("cannot read the lock")) << error;
    refused += error.empty() ? 0 : 1;
  }
  EXPECT_GT(refused, 150);
}

TEST(Lock, CarriesWhatItKnowsOfPartialDownloads) {
  Json json = Json::parse(text_of_lock({entry_for(request_for("12.9"), v("12.9.1"))}));
  const std::string key = json["archives"].begin().key();
  const Json partial{{"ranges", {{0, 100}}}};
  json["archives"][key]["partial"] = partial;
  Lock lock = Lock::parse(json.dump(), "lock");
  lock.put(entry_for(request_for("12.9", "curand"), v("12.9.1")));
  EXPECT_EQ(Json::parse(lock.text())["archives"][key]["partial"], partial);
}

TEST(Coverage, NeedsTheVersionsTheComponentsAndThePlatform) {
  const LockEntry entry = entry_for(request_for("12.9", "cusolver,nccl=2.27"), v("12.9.1"));
  for (const Request& request :
       {request_for("12"), request_for("12.9.1", "cublasLt"), request_for("12.9", "nccl"),
        request_for("12.9", "nccl=2.27.5,cudart_static")})
    EXPECT_TRUE(covers(entry, request)) << request.flags();
  for (const Request& request :
       {request_for("12.9.0"), request_for("latest"), request_for("auto"),
        request_for("12.9", "cublas_static"), request_for("12.9", "nccl=2.18"),
        request_for("12.9", "nccl=2.2"), request_for("12.9", "nccl=latest"),
        request_for("12.9", "all"), request_for("12.9", "cudnn"),
        request_for("12.9", "", "linux-sbsa")})
    EXPECT_FALSE(covers(entry, request)) << request.flags();
}

TEST(Coverage, CutsOutWhatAResolutionWouldGive) {
  Chance chance(14);
  for (int i = 0; i < 200; ++i) {
    const Version cuda({11 + chance.number(3), 0, 0});
    Strings components = some_components(chance);
    const Request smaller = make_request(cuda.str(), components, "linux-x86_64");
    append(components, some_components(chance));
    const LockEntry larger = entry_for(make_request(cuda.str(), components, "linux-x86_64"), cuda);
    ASSERT_TRUE(covers(larger, smaller));
    const Pin cut = pin_subset(larger.pin, smaller);
    const Pin resolved = entry_for(smaller, cuda).pin;
    EXPECT_EQ(cut.id(), resolved.id()) << smaller.flags() << " from " << larger.request.flags();
    EXPECT_TRUE(cut.products == resolved.products);
  }
}

TEST(Request, KeywordIsShortForAComponentWithAVersion) {
  EXPECT_EQ(request_for("12.9", "cudnn,cuDNN@9,curand").flags(),
            request_for("12.9", "curand,cudnn=9").flags());
  EXPECT_THAT(request_for("12.9", "cudnn=9,nccl=2").flags(),
              HasSubstr("--cudnn 9 --components nccl=2"));
  EXPECT_THAT(error_of([] { request_for("12.9", "nccl=2.18,nccl=2.27"); }),
              HasSubstr("two versions of NCCL"));
}

TEST(Request, EverySpellingMeansItsComponent) {
  for (const Component& component : components()) {
    for (const std::string& spelling : spellings_of(component.name))
      EXPECT_EQ(WantedComponent::parse(upper(spelling)).name, component.name);
  }
}

}  // namespace
}  // namespace provision
