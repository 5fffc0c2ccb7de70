#pragma once

#include <string>
#include <zeropoint/campaign.hpp>

namespace zeropoint::cli {

std::string format_campaign(const CampaignReport& report);

}  // namespace zeropoint::cli
