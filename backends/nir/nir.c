#include "backends/nir/nir.h"

#include <vulkan/vulkan.h>

#include "backends/render/source.h"
#include "backends/runtime/system.h"
#include "core/base/error.h"

/* clang-format off */
#define FUNCTIONS(X)                                                                            \
  X(vkCreateInstance) X(vkEnumeratePhysicalDevices) X(vkGetPhysicalDeviceFeatures2)             \
  X(vkGetPhysicalDeviceProperties2) X(vkCreateDevice) X(vkGetDeviceProcAddr)                    \
  X(vkCreateShaderModule) X(vkCreateDescriptorSetLayout) X(vkCreatePipelineLayout)              \
  X(vkCreateComputePipelines) X(vkDestroyPipeline) X(vkDestroyPipelineLayout)                   \
  X(vkDestroyDescriptorSetLayout) X(vkDestroyShaderModule) X(vkDestroyDevice) X(vkDestroyInstance)
/* clang-format on */
#define ADVICE "NIR needs libvulkan1 and mesa-vulkan-drivers"
DEFINE_LIBRARY(Api, api_load, FUNCTIONS, "libvulkan.so.1", ADVICE)

/* With this set, Mesa's AMD driver compiles for a GPU that need not be there. */
#define FAMILY_VARIABLE "RADV_FORCE_FAMILY"
#define FAMILY "navi21"

enum { MAX_DEVICES = 16, MAX_REPRESENTATIONS = 8 };

typedef struct {
  Api vk;
  VkInstance instance;
  VkPhysicalDeviceLimits limits;
  VkDevice device;
  VkShaderModule shader;
  VkDescriptorSetLayout bindings;
  VkPipelineLayout layout;
  VkPipeline pipeline;
} Vulkan;

static void vulkan_clear(Vulkan *vulkan) {
  if (vulkan->device != VK_NULL_HANDLE) {
    vulkan->vk.vkDestroyPipeline(vulkan->device, vulkan->pipeline, NULL);
    vulkan->vk.vkDestroyPipelineLayout(vulkan->device, vulkan->layout, NULL);
    vulkan->vk.vkDestroyDescriptorSetLayout(vulkan->device, vulkan->bindings, NULL);
    vulkan->vk.vkDestroyShaderModule(vulkan->device, vulkan->shader, NULL);
    vulkan->vk.vkDestroyDevice(vulkan->device, NULL);
  }
  if (vulkan->instance != VK_NULL_HANDLE)
    vulkan->vk.vkDestroyInstance(vulkan->instance, NULL);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Vulkan, vulkan_clear)

static gboolean succeeded(VkResult result, const char *activity, GError **error) {
  return result == VK_SUCCESS ||
         fail(error, ERROR_COMPILE, "Vulkan could not %s (error %d)", activity, result);
}

/* The device */

static gboolean is_radv(Vulkan *vulkan, VkPhysicalDevice physical) {
  VkPhysicalDeviceDriverProperties driver = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
  VkPhysicalDeviceProperties2 all = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &driver};
  vulkan->vk.vkGetPhysicalDeviceProperties2(physical, &all);
  vulkan->limits = all.properties.limits;
  return driver.driverID == VK_DRIVER_ID_MESA_RADV;
}

/* With every feature that it has. */
static VkResult create_device(Vulkan *vulkan, VkPhysicalDevice physical) {
  VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR inspection = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR};
  VkPhysicalDeviceVulkan12Features later = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                            &inspection};
  VkPhysicalDeviceVulkan11Features earlier = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES,
                                              &later};
  VkPhysicalDeviceFeatures2 features = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &earlier};
  vulkan->vk.vkGetPhysicalDeviceFeatures2(physical, &features);
  features.features.robustBufferAccess = VK_FALSE; /* its bounds checks would clutter the text */
  VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1,
                                   .pQueuePriorities = &(float){1}};
  const char *extension = VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME;
  VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                             &features,
                             .queueCreateInfoCount = 1,
                             .pQueueCreateInfos = &queue,
                             .enabledExtensionCount = 1,
                             .ppEnabledExtensionNames = &extension};
  return vulkan->vk.vkCreateDevice(physical, &info, NULL, &vulkan->device);
}

static gboolean find_device(Vulkan *vulkan, GError **error) {
  VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                   .apiVersion = VK_API_VERSION_1_2};
  VkInstanceCreateInfo info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                               .pApplicationInfo = &application};
  VkPhysicalDevice physical[MAX_DEVICES];
  guint32 count = MAX_DEVICES;
  VkResult created = vulkan->vk.vkCreateInstance(&info, NULL, &vulkan->instance);
  /* Vulkan unloads its drivers with the instance. Mesa's keep a table of an AMD processor's caches
   * in a static variable and never free it, so each unloading would leak one. */
  system_keep_libraries();
  if (created != VK_SUCCESS ||
      vulkan->vk.vkEnumeratePhysicalDevices(vulkan->instance, &count, physical) < VK_SUCCESS)
    count = 0;
  for (guint i = 0; i < count; i++)
    if (is_radv(vulkan, physical[i]))
      return succeeded(create_device(vulkan, physical[i]), "open Mesa's device", error);
  return fail(error, ERROR_UNAVAILABLE, "Mesa's RADV driver was not found; " ADVICE);
}

static gboolean open_device(Vulkan *vulkan, GError **error) {
  gboolean chosen = g_getenv(FAMILY_VARIABLE) != NULL;
  g_setenv(FAMILY_VARIABLE, FAMILY, FALSE);
  gboolean opened = api_load(&vulkan->vk, error) && find_device(vulkan, error);
  if (!chosen)
    g_unsetenv(FAMILY_VARIABLE);
  return opened;
}

/* The pipeline */

/* A driver need not check these, and may crash past them. */
static gboolean check_limits(const Vulkan *vulkan, const Code *code, GError **error) {
  gsize shared = 0;
  for (guint i = 0; i < code->buffers->len; i++)
    shared += code_buffer(code, i)->space == SPACE_LOCAL ? buffer_bytes(code_buffer(code, i)) : 0;
  gint64 sizes[LAUNCH_DIMS];
  launch_largest_work_group(&code->launch, sizes);
  const char *excess = NULL;
  if (shared > vulkan->limits.maxComputeSharedMemorySize)
    excess = "local memory";
  else if (code->variables->len * sizeof(gint64) > vulkan->limits.maxPushConstantsSize)
    excess = "variables";
  else if (grid_volume(sizes) > vulkan->limits.maxComputeWorkGroupInvocations)
    excess = "threads in a work-group";
  return excess == NULL ||
         fail(error, ERROR_UNAVAILABLE, "the kernel has more %s than Mesa's device allows", excess);
}

static VkResult create_layout(Vulkan *vulkan, const Code *code) {
  g_autofree VkDescriptorSetLayoutBinding *bindings =
      g_new0(VkDescriptorSetLayoutBinding, code->buffers->len);
  guint count = 0;
  for (guint i = 0; i < code->buffers->len; i++)
    if (buffer_is_parameter(code_buffer(code, i))) {
      bindings[count] = (VkDescriptorSetLayoutBinding){count, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1,
                                                       VK_SHADER_STAGE_COMPUTE_BIT};
      count++;
    }
  VkDescriptorSetLayoutCreateInfo set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                         .bindingCount = count, .pBindings = bindings};
  VkResult result =
      vulkan->vk.vkCreateDescriptorSetLayout(vulkan->device, &set, NULL, &vulkan->bindings);
  VkPushConstantRange variables = {VK_SHADER_STAGE_COMPUTE_BIT, 0,
                                   code->variables->len * (guint)sizeof(gint64)};
  VkPipelineLayoutCreateInfo info = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                     .setLayoutCount = 1, .pSetLayouts = &vulkan->bindings,
                                     .pushConstantRangeCount = variables.size > 0,
                                     .pPushConstantRanges = &variables};
  return result == VK_SUCCESS
             ? vulkan->vk.vkCreatePipelineLayout(vulkan->device, &info, NULL, &vulkan->layout)
             : result;
}

static VkResult create_pipeline(Vulkan *vulkan, const Code *code, GBytes *spirv) {
  VkShaderModuleCreateInfo module = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO};
  module.pCode = g_bytes_get_data(spirv, &module.codeSize);
  VkResult result = vulkan->vk.vkCreateShaderModule(vulkan->device, &module, NULL, &vulkan->shader);
  gint64 sizes[LAUNCH_DIMS];
  guint32 constants[LAUNCH_DIMS];
  VkSpecializationMapEntry entries[LAUNCH_DIMS];
  launch_largest_work_group(&code->launch, sizes);
  for (guint dim = 0; dim < LAUNCH_DIMS; dim++) {
    constants[dim] = (guint32)sizes[dim];
    entries[dim] =
        (VkSpecializationMapEntry){dim, dim * (guint)sizeof *constants, sizeof *constants};
  }
  VkSpecializationInfo specialisation = {LAUNCH_DIMS, entries, sizeof constants, constants};
  VkComputePipelineCreateInfo info = {
      VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .flags = VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR,
      .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT, .module = vulkan->shader, .pName = "main",
                .pSpecializationInfo = &specialisation},
      .layout = vulkan->layout};
  return result == VK_SUCCESS
             ? vulkan->vk.vkCreateComputePipelines(vulkan->device, VK_NULL_HANDLE, 1, &info, NULL,
                                                   &vulkan->pipeline)
             : result;
}

/* Asks once for the sizes of the pipeline's texts, and again for the one that is NIR. */
static char *read_nir(const Vulkan *vulkan) {
  PFN_vkGetPipelineExecutableInternalRepresentationsKHR ask =
      (PFN_vkGetPipelineExecutableInternalRepresentationsKHR)vulkan->vk.vkGetDeviceProcAddr(
          vulkan->device, "vkGetPipelineExecutableInternalRepresentationsKHR");
  VkPipelineExecutableInfoKHR executable = {VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR,
                                            .pipeline = vulkan->pipeline};
  VkPipelineExecutableInternalRepresentationKHR texts[MAX_REPRESENTATIONS] = {0};
  guint32 count = MAX_REPRESENTATIONS;
  for (guint i = 0; i < count; i++)
    texts[i].sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INTERNAL_REPRESENTATION_KHR;
  if (ask == NULL || ask(vulkan->device, &executable, &count, texts) < VK_SUCCESS)
    return NULL;
  for (guint i = 0; i < count; i++)
    if (strstr(texts[i].name, "NIR") != NULL && texts[i].dataSize > 1) {
      texts[i].pData = g_malloc0(texts[i].dataSize + 1);
      ask(vulkan->device, &executable, &count, texts);
      return texts[i].pData;
    }
  return NULL;
}

static GBytes *compile_spirv(Code *code, GError **error) {
  static const char *const command[] = {
      "glslangValidator", "--target-env", "vulkan1.2", "--stdin", "-S", "comp", NULL};
  if (!system_has_program(command[0], "NIR needs glslang-tools", error))
    return NULL;
  g_autoptr(GPtrArray) codes = g_ptr_array_new();
  g_ptr_array_add(codes, code);
  g_autoptr(Listing) source = source_render_program(&glsl_syntax, codes);
  return system_compile(command, source->text->str, error);
}

Listing *nir_render(const Program *program, guint kernel, GError **error) {
  Capabilities capabilities = source_capabilities(&glsl_syntax, program->target);
  g_autoptr(Code) code = code_new(program, kernel, &capabilities, TRUE, error);
  g_autoptr(GBytes) spirv = code != NULL ? compile_spirv(code, error) : NULL;
  g_auto(Vulkan) vulkan = {0};
  if (spirv == NULL || !open_device(&vulkan, error) || !check_limits(&vulkan, code, error) ||
      !succeeded(create_layout(&vulkan, code), "lay out the buffers", error) ||
      !succeeded(create_pipeline(&vulkan, code, spirv), "compile the shader", error))
    return NULL;
  g_autofree char *text = read_nir(&vulkan);
  if (text == NULL) {
    fail(error, ERROR_UNAVAILABLE, "this Mesa does not show its NIR");
    return NULL;
  }
  Listing *listing = listing_new();
  listing_add(listing, NO_ORIGIN, "%s", g_strchomp(text));
  return listing;
}
