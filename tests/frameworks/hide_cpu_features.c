// Makes one process see an older x86 CPU, so that libraries with no switch of their own pick
// their older kernels. Load it with LD_PRELOAD and set ZEROPOINT_CPU_LEVEL (see cpu.py).
//
// Linux can make the CPUID instruction fault. The handler runs the real instruction, clears the
// hidden bits and resumes. The setting passes to new threads and ends at exec. A program that
// installs its own SIGSEGV handler and then runs CPUID cannot use this library.

#define _GNU_SOURCE  // NOLINT(bugprone-reserved-identifier): the C library asks for it
#include <asm/prctl.h>
#include <cpuid.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#define BIT(n) (1u << (n))

enum { EXIT_UNSUPPORTED = 77 };

// Each level also hides what the levels before it hide.
enum level { NO_AMX, NO_VNNI, AVX2 };

struct registers {
  unsigned eax, ebx, ecx, edx;
};

static enum level level;

static long allow_cpuid(bool allowed) { return syscall(SYS_arch_prctl, ARCH_SET_CPUID, allowed); }

// Leaf 7, subleaf 0.
static void hide_main_features(struct registers* r) {
  r->edx &= ~(BIT(22) | BIT(24) | BIT(25));  // AMX-BF16, AMX-TILE, AMX-INT8
  if (level >= NO_VNNI) {
    r->ecx &= ~BIT(11);             // AVX512-VNNI
    r->edx &= ~(BIT(2) | BIT(23));  // AVX512-4VNNIW, and AVX512-FP16, which implies VNNI
  }
  if (level >= AVX2) {
    r->ebx &= ~(BIT(16) | BIT(17) | BIT(21) | BIT(26));  // AVX-512 F, DQ, IFMA, PF
    r->ebx &= ~(BIT(27) | BIT(28) | BIT(30) | BIT(31));  // ER, CD, BW, VL
    r->ecx &= ~(BIT(1) | BIT(6) | BIT(12) | BIT(14));    // VBMI, VBMI2, BITALG, VPOPCNTDQ
    r->edx &= ~(BIT(3) | BIT(8));                        // 4FMAPS, VP2INTERSECT
  }
}

// Leaf 7, subleaf 1.
static void hide_newer_features(struct registers* r) {
  r->eax &= ~BIT(21);  // AMX-FP16
  r->edx &= ~BIT(8);   // AMX-COMPLEX
  if (level >= NO_VNNI) {
    r->eax &= ~(BIT(4) | BIT(5));             // AVX-VNNI, and AVX512-BF16, which implies VNNI
    r->edx &= ~(BIT(4) | BIT(10) | BIT(19));  // AVX-VNNI-INT8, AVX-VNNI-INT16, AVX10
  }
}

static bool faulted_on_cpuid(const siginfo_t* info, const greg_t* saved) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the register holds an address
  const unsigned char* instruction = (const unsigned char*)saved[REG_RIP];
  return info->si_code == SI_KERNEL && instruction[0] == 0x0F && instruction[1] == 0xA2;
}

static void answer_cpuid(int number, siginfo_t* info, void* context) {
  greg_t* saved = ((ucontext_t*)context)->uc_mcontext.gregs;
  if (!faulted_on_cpuid(info, saved)) {
    // A real crash must stay one.
    signal(number, SIG_DFL);
    raise(number);
    return;
  }

  const unsigned leaf = (unsigned)saved[REG_RAX];
  const unsigned subleaf = (unsigned)saved[REG_RCX];
  struct registers r;
  allow_cpuid(true);
  __cpuid_count(leaf, subleaf, r.eax, r.ebx, r.ecx, r.edx);
  allow_cpuid(false);

  if (leaf == 7 && subleaf == 0) {
    hide_main_features(&r);
  }
  if (leaf == 7 && subleaf == 1) {
    hide_newer_features(&r);
  }

  saved[REG_RAX] = r.eax;
  saved[REG_RBX] = r.ebx;
  saved[REG_RCX] = r.ecx;
  saved[REG_RDX] = r.edx;
  saved[REG_RIP] += 2;  // the length of CPUID
}

static _Noreturn void give_up(const char* reason) {
  fprintf(stderr, "hide_cpu_features: %s\n", reason);
  _exit(EXIT_UNSUPPORTED);
}

static enum level parse_level(const char* name) {
  if (name && strcmp(name, "no-amx") == 0) {
    return NO_AMX;
  }
  if (name && strcmp(name, "no-vnni") == 0) {
    return NO_VNNI;
  }
  if (name && strcmp(name, "avx2") == 0) {
    return AVX2;
  }
  give_up("set ZEROPOINT_CPU_LEVEL to no-amx, no-vnni or avx2");
}

__attribute__((constructor)) static void install(void) {
  level = parse_level(getenv("ZEROPOINT_CPU_LEVEL"));
  const struct sigaction action = {.sa_sigaction = answer_cpuid, .sa_flags = SA_SIGINFO};
  if (sigaction(SIGSEGV, &action, NULL) != 0 || allow_cpuid(false) != 0) {
    give_up("this CPU or kernel cannot make CPUID fault");
  }
}
