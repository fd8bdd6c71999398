#include "gpu/diagnosis.hpp"

#include <fmt/format.h>

#include "base/files.hpp"

namespace provision {
namespace {

// For a driver that is absent, or that sees no GPU.
Diagnosis why_no_gpu(const Driver& driver, const SystemState& system) {
  const bool absent = driver.state == Driver::State::absent;
  if (!absent && system.visible_devices) {
    return {
        fmt::format("no GPU is visible, and CUDA_VISIBLE_DEVICES is '{}'", *system.visible_devices),
        "unset CUDA_VISIBLE_DEVICES; on a cluster, ask for a GPU in the job"};
  }
  const std::string lack = absent ? "there is no NVIDIA driver" : "the driver sees no GPU";
  if (driver.windows)
    return {lack, "install NVIDIA's display driver, and check the card in Device Manager"};
  // Docker Desktop's containers run on WSL's kernel, and get /dev/dxg only with --gpus.
  const bool has_devices = system.wsl ? system.wsl_gpu_node : system.device_nodes;
  if (system.container && (!has_devices || absent)) {
    return {lack + " in this container", "start it with --gpus all (Docker) or --nv (Apptainer)"};
  }
  if (system.wsl)
    return {lack + " in WSL", "install NVIDIA's driver in Windows, and none inside WSL"};
  if (system.nouveau_loaded)
    return {lack + ": the nouveau driver holds the card",
            "install NVIDIA's driver, which blacklists nouveau, and reboot"};
  if (!system.nvidia_card && !system.module_loaded)
    return {lack + ", and this machine has no NVIDIA card",
            "build here, and run on a machine with a GPU"};
  if (absent)
    return {lack + " library (libcuda.so.1)",
            "install your distribution's NVIDIA driver package, and reboot"};
  if (!system.module_loaded && system.secure_boot) {
    return {
        lack + ": its kernel module is not loaded, and Secure Boot refuses unsigned modules",
        "enrol the module's key (mokutil --import), or install your distribution's signed driver"};
  }
  if (!system.module_loaded)
    return {lack + ": its kernel module is not loaded",
            "run `sudo modprobe nvidia`; after a kernel upgrade, `sudo dkms autoinstall` first"};
  if (!system.device_nodes)
    return {lack + ": the device nodes /dev/nvidia* are missing",
            "run `sudo nvidia-modprobe -c 0 -u`"};
  return {lack, "check that this user may open /dev/nvidia*, and read `dmesg | grep NVRM`"};
}

// For errors 803 and 804: the libcuda that was loaded does not match the running kernel module.
Diagnosis why_mismatch(const Driver& driver, const SystemState& system) {
  const auto known = [](const std::string& version) {
    return version.empty() ? "unknown" : version;
  };
  const std::string cause =
      fmt::format("the driver's library ({}) and its kernel module ({}) do not match (error {})",
                  known(driver.version), known(driver.module_version), driver.code);
  if (driver.windows) return {cause, "restart Windows, to finish the last upgrade of the driver"};
  std::error_code gone;
  const Path folder = fs::weakly_canonical(driver.library, gone).parent_path();
  const bool is_compat = std::ranges::any_of(folder, [](const Path& part) {
    return glob_match_any({"compat", "cuda-compat*"}, part.string());
  });
  if (is_compat) {
    return {fmt::format("{}: it comes from the compatibility package in {}, which {}", cause,
                        folder.string(),
                        driver.code == 803 ? "does not serve this driver" : "this GPU cannot use"),
            "take that folder out of LD_LIBRARY_PATH and /etc/ld.so.conf.d (then run ldconfig), so "
            "that the driver's own library loads"};
  }
  if (!system.container && !system.wsl) {
    return {cause, driver.code == 803
                       ? "reboot, to load the module that came with the last driver upgrade"
                       : "take the cuda-compat folder, which this GPU cannot use, off the "
                         "library path; else reboot after the driver upgrade"};
  }
  // In a container, the library may be the image's, or the host's as mounted by the container
  // runtime.
  return {fmt::format("{}: the library is {}", cause, driver.library.string()),
          system.container
              ? "if that file is part of the image, take the driver's and the cuda-compat "
                "packages out of the image; else reboot the host, whose driver was upgraded"
              : "remove the Linux driver's packages: WSL uses the driver of Windows"};
}

}  // namespace

SystemState SystemState::read(const Path& root) {
  const auto present = [&](const char* path) {
    return os::info(root / path).kind != os::FileInfo::Kind::missing;
  };
  SystemState system;
  for (const Path& device : list_folder(root / "sys/bus/pci/devices")) {
    system.nvidia_card |= read_if_present(device / "vendor").starts_with("0x10de") &&
                          read_if_present(device / "class").starts_with("0x03");
  }
  system.module_loaded = present("proc/driver/nvidia/version") || present("sys/module/nvidia");
  system.nouveau_loaded = present("sys/module/nouveau");
  system.device_nodes = present("dev/nvidiactl");
  system.wsl_gpu_node = present("dev/dxg");
  system.uvm_node = present("dev/nvidia-uvm");
  system.secure_boot =
      read_if_present(root /
                      "sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c")
          .ends_with('\1');
  system.container = present(".dockerenv") || present("run/.containerenv") ||
                     present(".singularity.d") || present("run/secrets/kubernetes.io");
  system.wsl = has_text(lower(read_if_present(root / "proc/sys/kernel/osrelease")), "microsoft");
  const StringMap variables = os::environment();
  if (variables.contains("CUDA_VISIBLE_DEVICES"))
    system.visible_devices = variables.at("CUDA_VISIBLE_DEVICES");
  return system;
}

Diagnosis diagnose(const Driver& driver, const SystemState& system) {
  switch (driver.state) {
    case Driver::State::ok:
      return {};
    case Driver::State::absent:
    case Driver::State::no_device:
      return why_no_gpu(driver, system);
    case Driver::State::stub:
      return {
          fmt::format("{} is a toolkit's stub, not the driver (error 34)", driver.library.string()),
          "take its folder out of LD_LIBRARY_PATH and /etc/ld.so.conf.d, or delete that "
          "libcuda.so.1 link"};
    case Driver::State::mismatch:
      return why_mismatch(driver, system);
    case Driver::State::hung:
      return {fmt::format("the driver did not answer within {} s", driver_time_limit().count()),
              fmt::format(
                  "{}; on a slow server, raise CUDA_PROVISION_PROBE_SECONDS",
                  driver.windows ? "restart Windows" : "read `dmesg | grep -i xid`, and reboot")};
    case Driver::State::broken:
      break;
  }
  if (!driver.detail.empty())
    return {"loading the driver failed: " + driver.detail,
            "reinstall the NVIDIA driver, and reboot"};
  const std::string cause = fmt::format("the driver fails to start (error {}{})", driver.code,
                                        driver.code == 999 ? ", \"unknown error\"" : "");
  if (system.device_nodes && !system.uvm_node)
    return {cause + ": /dev/nvidia-uvm is missing",
            "run `sudo nvidia-modprobe -c 0 -u` on the host"};
  if (driver.windows)
    return {cause, "restart Windows; if that does not help, install NVIDIA's display driver again"};
  if (driver.code == 802)
    return {cause + ": the NVLink fabric is not up",
            "start nvidia-fabricmanager, in the driver's version"};
  return {cause,
          "after a suspend, run `sudo rmmod nvidia_uvm && sudo modprobe nvidia_uvm`; restart a "
          "container; else reboot"};
}

}  // namespace provision
